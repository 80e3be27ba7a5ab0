"""What particles carry that does not move them, such as their colour and their age."""
