/* A running hashrack-host: starting it, what it prints, and how it ended. */
#include "loader/child.h"

#include "base/error.h"
#include "base/numbers.h"
#include "loader/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* A process that is stuck in a driver may never go. */
    EXIT_PATIENCE_MS = 1500,
    FIRST_FREE_FD = WIRE_LIFELINE_FD + 1
};

enum {
    CONTROL,
    LIFELINE,
    OUTPUT,
    LINK_COUNT
};

struct child {
    const hasher *plugin;
    atomic_uint references;
    pid_t pid;
    int links[LINK_COUNT];

    pthread_mutex_t lock;
    bool ended;
    hr_error cause;
    char line[HR_TEXT_SIZE];
    size_t line_length;
    char last_line[HR_TEXT_SIZE];
};

/* Drivers need the environment. Ours may hold passwords. NULL without memory. */
static char **environment_for_plugins(void)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **kept = calloc(count + 1, sizeof *kept);
    for (size_t i = 0, end = 0; kept && i < count; i++)
        if (strncmp(environ[i], "HASHRACK_", strlen("HASHRACK_")) != 0)
            kept[end++] = environ[i];
    return kept;
}

/* In a session of its own, it has no terminal to write to or take signals from. */
static int start_program(child *process, const int *ends)
{
    const hasher *plugin = process->plugin;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, ends[OUTPUT], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, ends[OUTPUT], STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files, ends[CONTROL], WIRE_CONTROL_FD);
    posix_spawn_file_actions_adddup2(&files, ends[LIFELINE], WIRE_LIFELINE_FD);
    posix_spawn_file_actions_addclosefrom_np(&files, FIRST_FREE_FD);
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    char *const arguments[] = {(char *)plugin->rules->host_program, (char *)plugin->path, NULL};
    char **environment = environment_for_plugins();
    const int failure = environment ? posix_spawn(&process->pid, arguments[0], &files, &attributes,
                                                  arguments, environment)
                                    : ENOMEM;
    free(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

/* Returns the child's end, above the descriptors that it will be copied to. */
static int make_link(int kind, int *ours)
{
    int pair[2];
    if ((kind == CONTROL ? socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair)
                         : pipe2(pair, O_CLOEXEC)) != 0)
        return -1;
    *ours = pair[kind != OUTPUT];
    fcntl(*ours, F_SETFL, O_NONBLOCK);
    const int theirs = fcntl(pair[kind == OUTPUT], F_DUPFD_CLOEXEC, FIRST_FREE_FD);
    close(pair[kind == OUTPUT]);
    return theirs;
}

hr_status child_spawn(const hasher *plugin, child **out, hr_error *err)
{
    child *process = malloc(sizeof *process);
    if (!process)
        return FAIL_NO_MEMORY(err, "a process");
    *process = (child){.plugin = plugin,
                       .references = 1,
                       .links = {-1, -1, -1},
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    int ends[LINK_COUNT];
    int made = 0;
    while (made < LINK_COUNT && (ends[made] = make_link(made, &process->links[made])) >= 0)
        made++;
    const int failure = made == LINK_COUNT ? start_program(process, ends) : errno;
    while (made)
        close(ends[--made]);
    if (failure) {
        process->ended = true;
        child_release(process);
        return FAIL(err, HR_FAILED, "cannot start %s: %s", plugin->rules->host_program,
                    strerror(failure));
    }
    *out = process;
    return HR_OK;
}

const hasher *child_plugin(const child *process)
{
    return process->plugin;
}

child *child_retain(child *process)
{
    atomic_fetch_add(&process->references, 1);
    return process;
}

void child_release(child *process)
{
    if (!process || atomic_fetch_sub(&process->references, 1) > 1)
        return;
    child_end(process, "it was stopped");
    for (size_t i = 0; i < LINK_COUNT; i++)
        if (process->links[i] >= 0)
            close(process->links[i]);
    free(process);
}

bool child_send_channel(const child *process, int socket, int memory)
{
    const int files[] = {socket, memory};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof files)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    *rights = (struct cmsghdr){CMSG_LEN(sizeof files), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), files, sizeof files);
    /* Many workers start at once, and the socket queues few messages. */
    ssize_t sent = 0;
    while (
        (sent = sendmsg(process->links[CONTROL], &message, MSG_NOSIGNAL)) < 0 && errno == EAGAIN &&
        poll(&(struct pollfd){process->links[CONTROL], POLLOUT, 0}, 1, 10 * EXIT_PATIENCE_MS) > 0)
        continue;
    return sent == 1;
}

int child_output(const child *process)
{
    return process->links[OUTPUT];
}

static void end_line(child *process)
{
    if (!process->line_length)
        return;
    process->line[process->line_length] = '\0';
    process->line_length = 0;
    memcpy(process->last_line, process->line, sizeof process->line);
    log_write(process->plugin->log, HR_LOG_DEBUG, "%s printed: %s", process->plugin->info.path,
              process->line);
}

/* With the lock held. A pipe's worth at most, so that a flood cannot keep us here. */
static void read_output(child *process)
{
    char bytes[1 << 16];
    const ssize_t count = read(process->links[OUTPUT], bytes, sizeof bytes);
    for (ssize_t i = 0; i < count; i++) {
        if (bytes[i] == '\n')
            end_line(process);
        else if (process->line_length + 1 < sizeof process->line)
            process->line[process->line_length++] = bytes[i];
    }
}

void child_read_output(child *process)
{
    pthread_mutex_lock(&process->lock);
    read_output(process);
    pthread_mutex_unlock(&process->lock);
}

/* Leaves it unreaped, so that its number cannot go to another. */
static bool has_exited(const child *process, uint32_t patience_ms, siginfo_t *how)
{
    for (uint32_t waited_us = 0, pause_us = 50;; waited_us += pause_us, pause_us += pause_us / 4) {
        *how = (siginfo_t){0};
        if (waitid(P_PID, (id_t)process->pid, how, WEXITED | WNOHANG | WNOWAIT) != 0 || how->si_pid)
            return true;
        if (waited_us >= 1000 * patience_ms)
            return false;
        usleep(pause_us);
    }
}

bool child_has_ended(child *process)
{
    siginfo_t how;
    pthread_mutex_lock(&process->lock);
    const bool ended = process->ended || has_exited(process, 0, &how);
    pthread_mutex_unlock(&process->lock);
    return ended;
}

static void end(child *process, const char *cause)
{
    siginfo_t how;
    const bool exited = has_exited(process, cause ? 0 : EXIT_PATIENCE_MS, &how);
    if (!exited)
        error_set(&process->cause, "%s", cause ? cause : "it closed its connection to hashrack");
    else if (!how.si_pid) /* the program that embeds us has reaped it */
        error_set(&process->cause, "its process ended");
    else if (how.si_code == CLD_EXITED)
        error_set(&process->cause, "it exited with status %d", how.si_status);
    else
        error_set(&process->cause, "it crashed with signal %d (%s)", how.si_status,
                  strsignal(how.si_status));
    if (!exited || how.si_pid) {
        killpg(process->pid, SIGKILL);
        if (has_exited(process, EXIT_PATIENCE_MS, &how))
            waitpid(process->pid, NULL, WNOHANG);
    }
    read_output(process);
    end_line(process);
    if (process->last_line[0])
        error_append(&process->cause, "; it last printed '%s'", process->last_line);
    process->ended = true;
}

const char *child_end(child *process, const char *cause)
{
    pthread_mutex_lock(&process->lock);
    if (!process->ended)
        end(process, cause);
    pthread_mutex_unlock(&process->lock);
    return process->cause.message;
}
