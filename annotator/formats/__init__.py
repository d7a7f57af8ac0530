"""One module a file format, over one decoding layer. Plain Python."""
