"""The checked log, in time order: the form in which everything else sees the rows."""
