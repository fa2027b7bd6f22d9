// For LD_PRELOAD: adds a line to NOTE for each socket that the process or any of its libraries makes.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int socket(int domain, int type, int protocol) {
    FILE *note = fopen(NOTE, "a");
    fputs("socket\n", note);
    fclose(note);
    int (*real)(int, int, int) = dlsym(RTLD_NEXT, "socket");
    return real(domain, type, protocol);
}
