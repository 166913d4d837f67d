"""The numerical work of fitting. What a feature or a model *is* stands elsewhere."""
