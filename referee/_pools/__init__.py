"""Where blocks are played: in this process, in its threads, or in local workers."""
