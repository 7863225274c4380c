"""Who may see what: the one filter between the log and every outlet."""
