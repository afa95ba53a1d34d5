"""What runs in the process of one browser tab, and the process from which those are forked."""
