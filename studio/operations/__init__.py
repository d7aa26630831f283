"""Each thing that a user can do, once. REST and the CLI are thin faces on these."""
