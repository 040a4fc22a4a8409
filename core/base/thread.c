/* Threads, waiting and the clock. */
#include "base/thread.h"

#include "base/error.h"

#include <signal.h>
#include <string.h>
#include <time.h>

enum {
    NS_PER_SECOND = 1000000000,
    BRIEF_WAIT_NS = 50000000
};

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / NS_PER_SECOND;
}

hr_status thread_start(pthread_t *thread, void *(*run)(void *), void *argument, hr_error *err)
{
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    /* A blocked fault would bypass debuggers' and drivers' handlers. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    const int failure = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return failure ? FAIL(err, HR_FAILED, "cannot start a thread: %s", strerror(failure)) : HR_OK;
}

void cond_wait_briefly(pthread_cond_t *cond, pthread_mutex_t *lock)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += BRIEF_WAIT_NS;
    until.tv_sec += until.tv_nsec / NS_PER_SECOND;
    until.tv_nsec %= NS_PER_SECOND;
    pthread_cond_clockwait(cond, lock, CLOCK_MONOTONIC, &until);
}
