"""Every change that a run can go through, each as one function on a transaction."""
