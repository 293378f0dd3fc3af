"""Tables, statistics, figures and pages, from finished runs."""
