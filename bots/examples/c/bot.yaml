build: cc -O2 -o counter counter.c
command: ./counter
