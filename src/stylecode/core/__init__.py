"""What everything else is made of: codes, code sets, the study, the settings and results."""
