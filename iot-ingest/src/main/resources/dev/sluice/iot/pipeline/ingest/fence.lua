-- Only checks the epoch, after a read, which blocks and so can't be part of a script.
return {1}
