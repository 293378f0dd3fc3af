class GdalabError(ValueError):
    """A fault that the user can mend. The command line prints it as one line, without a traceback."""
