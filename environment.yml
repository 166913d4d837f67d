name: lkt-notebooks
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - charset-normalizer
  - ipywidgets
  - joblib
  - jupyterlab
  - matplotlib-base
  - nbclient
  - nbformat
  - numba
  - numpy
  - pandas
  - pooch
  - pyarrow
  - python-calamine
  - scipy
  - seaborn
  - statsmodels
  - threadpoolctl
  - tqdm
  - pip
  - pip:
      - --editable=.
