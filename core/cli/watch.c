/* The thread that takes the program's signals and keeps the progress moving. Signals are blocked
 * and waited for, because PoCL's LLVM replaces any handler. */
#include "cli/watch.h"

#include "base/numbers.h"
#include "base/thread.h"
#include "cli/console.h"

#include <signal.h>

#define STOP_SIGNAL SIGRTMIN

static const double grace_seconds = 3;
static const struct timespec tick = {.tv_nsec = 250000000};

static struct {
    pthread_t thread;
    sigset_t signals;
    hr_cancel *cancel;
    pthread_mutex_t lock;
    char farewell[HR_TEXT_SIZE];
} watch = {.lock = PTHREAD_MUTEX_INITIALIZER};

void watch_set_farewell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&watch.lock);
    vsnprintf(watch.farewell, sizeof watch.farewell, format, arguments);
    pthread_mutex_unlock(&watch.lock);
    va_end(arguments);
}

static void die_of(int number)
{
    console_end_progress();
    pthread_mutex_lock(&watch.lock);
    if (watch.farewell[0])
        console_say(HR_LOG_WARNING, "interrupted; %s", watch.farewell);
    pthread_mutex_unlock(&watch.lock);
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

static void *run(void *unused)
{
    int caught = 0;
    double caught_at = 0;
    for (int number; (number = sigtimedwait(&watch.signals, NULL, &tick)) != STOP_SIGNAL;) {
        /* `timeout` sends one signal to the process and the same to its group at once. */
        const double waited = clock_seconds() - caught_at;
        if (caught && (waited > grace_seconds || (number > 0 && waited > 0.3)))
            break;
        if (number > 0 && !caught) {
            caught = number;
            caught_at = clock_seconds();
            hr_cancel_trigger(watch.cancel);
        }
        console_tick();
    }
    if (caught)
        die_of(caught);
    return unused;
}

hr_status watch_start(hr_cancel *cancel, hr_error *err)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    watch.cancel = cancel;
    sigemptyset(&watch.signals);
    sigaddset(&watch.signals, STOP_SIGNAL);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        /* What nohup has us ignore stays ignored, even under a driver's handler. */
        struct sigaction inherited;
        sigaction(endings[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN)
            sigaddset(&watch.signals, endings[i]);
    }
    /* With these blocked, a write fails with an error that we can report. */
    sigset_t blocked = watch.signals;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaddset(&blocked, endings[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    return thread_start(&watch.thread, run, NULL, err);
}

void watch_stop(void)
{
    pthread_kill(watch.thread, STOP_SIGNAL);
    pthread_join(watch.thread, NULL);
}
