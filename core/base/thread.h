/* Threads, waiting and the clock. */
#ifndef HASHRACK_BASE_THREAD_H
#define HASHRACK_BASE_THREAD_H

#include <hashrack/hashrack.h>

#include <pthread.h>

/* Seconds on a clock that never steps. */
double clock_seconds(void);

/* Starts a thread that takes none of the program's signals. */
hr_status thread_start(pthread_t *thread, void *(*run)(void *), void *argument, hr_error *err);

/* Waits for a signal, but returns soon enough for the caller to notice a cancellation. */
void cond_wait_briefly(pthread_cond_t *cond, pthread_mutex_t *lock);

#endif
