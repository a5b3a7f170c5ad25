"""Models that run on this machine, each in a process of its own.

mistralrs holds the interpreter's lock for seconds at a time, so a thread would stall every chat. A process can also be
stopped in mid-download, gives its memory back, and takes only itself down when memory runs out.
"""
