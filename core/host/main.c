/* hashrack-host: gives each channel that the parent sends a thread, and dies with the parent. */
#include "host/host.h"
#include "loader/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct arrival {
    const char *plugin_path;
    int files[2];
} arrival;

static void *run_channel(void *argument)
{
    arrival *next = argument;
    serve(next->plugin_path, next->files[0], next->files[1]);
    close(next->files[0]);
    close(next->files[1]);
    free(next);
    return NULL;
}

static bool accept_channel(const char *plugin_path)
{
    arrival received = {plugin_path, {0}};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof received.files)];
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (TEMP_FAILURE_RETRY(recvmsg(WIRE_CONTROL_FD, &message, MSG_CMSG_CLOEXEC)) != 1 ||
        message.msg_controllen < CMSG_LEN(sizeof received.files))
        return false;
    memcpy(received.files, CMSG_DATA((struct cmsghdr *)control), sizeof received.files);
    arrival *next = malloc(sizeof *next);
    pthread_t thread;
    if (next &&
        pthread_create(&thread, NULL, run_channel, memcpy(next, &received, sizeof *next)) == 0)
        return pthread_detach(thread) == 0;
    free(next);
    return false;
}

int main(int argc, char **argv)
{
    if (argc != 2 || getpgrp() != getpid() || fcntl(WIRE_CONTROL_FD, F_SETFD, FD_CLOEXEC) != 0) {
        fputs("hashrack-host runs plugins for hashrack, and is not for use by hand.\n", stderr);
        return EXIT_FAILURE;
    }
    /* The kernel then kills our whole group when the parent goes, even if we are stopped. A
     * parent-death signal would come when the thread that started us ends. */
    fcntl(WIRE_LIFELINE_FD, F_SETFD, FD_CLOEXEC);
    fcntl(WIRE_LIFELINE_FD, F_SETOWN, -getpid());
    fcntl(WIRE_LIFELINE_FD, F_SETSIG, SIGKILL);
    fcntl(WIRE_LIFELINE_FD, F_SETFL, O_ASYNC);
    setvbuf(stdout, NULL, _IOLBF, 0);
    hr_error err;
    if (confine(&err) != HR_OK) {
        fprintf(stderr, "%s\n", err.message);
        return EXIT_FAILURE;
    }
    while (accept_channel(argv[1]))
        continue;
    return kill(0, SIGKILL);
}
