/* The parent's end of one thread in a child. Nothing that comes from it is trusted. */
#include "loader/channel.h"

#include "base/numbers.h"
#include "base/thread.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    GUARD_SIZE = 64,
    GUARD_BYTE = 0xa5,
    /* For the frame, and each buffer's guard and alignment. */
    OVERHEAD = 16384,
    POLL_MS = 20,
    /* Of hang_seconds. */
    SET_UP_FACTOR = 6,
    LONG_STEP_FACTOR = 60
};

static const double stopping_seconds = 1;

static hr_status fail_with_errno(const hr_call *call)
{
    return HR_FAIL(call, HR_FAILED, "cannot reach its process: %s", strerror(errno));
}

static hr_status lose(const hr_call *call, const channel *line, const char *cause)
{
    return HR_FAIL(call, HR_LOST, "%s", child_end(line->process, cause));
}

hr_status channel_open(const hr_call *call, child *process, const hr_cancel *stop, channel *out)
{
    int pair[2];
    *out = (channel){0};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return fail_with_errno(call);
    *out = (channel){.process = child_retain(process),
                     .stop = stop,
                     .socket = pair[0],
                     .memory = memfd_create("hashrack", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
    hr_status status = HR_OK;
    /* If the child could shrink it, reading it could kill us. */
    if (out->memory < 0 || fcntl(out->memory, F_ADD_SEALS, F_SEAL_SHRINK) != 0)
        status = fail_with_errno(call);
    else if (!child_send_channel(process, pair[1], out->memory))
        status = lose(call, out, NULL);
    close(pair[1]);
    return status == HR_OK ? channel_begin(call, out, 0) : status;
}

void channel_close(channel *line)
{
    if (!line->process)
        return;
    if (line->frame)
        munmap(line->frame, line->size);
    if (line->memory >= 0)
        close(line->memory);
    close(line->socket);
    child_release(line->process);
    *line = (channel){0};
}

hr_status channel_begin(const hr_call *call, channel *line, uint64_t size)
{
    line->used = sizeof(wire_frame);
    if (size + OVERHEAD <= line->size)
        return HR_OK;
    const size_t grown = max_u64(size + OVERHEAD, 2 * line->size);
    void *frame = ftruncate(line->memory, (off_t)grown) == 0
                      ? mmap(NULL, grown, PROT_READ | PROT_WRITE, MAP_SHARED, line->memory, 0)
                      : MAP_FAILED;
    if (frame == MAP_FAILED)
        return fail_with_errno(call);
    if (line->frame)
        munmap(line->frame, line->size);
    line->frame = frame;
    line->size = grown;
    uint64_t address = 0;
    const hr_status status =
        channel_call(call, line, (wire_order){WIRE_MAP, grown, NULL}, &address);
    line->address_in_child = address;
    return status == HR_OK ? HR_OK : lose(call, line, call->message);
}

wire_buffer channel_add(channel *line, const void *bytes, size_t size)
{
    const size_t offset = (line->used + GUARD_SIZE - 1) / GUARD_SIZE * GUARD_SIZE;
    line->used = offset + size + GUARD_SIZE;
    assert(line->used <= line->size);
    uint8_t *ours = (uint8_t *)line->frame + offset;
    if (bytes)
        memcpy(ours, bytes, size);
    else
        memset(ours, 0, size);
    memset(ours + size, GUARD_BYTE, GUARD_SIZE);
    return (wire_buffer){ours, (void *)(line->address_in_child + offset), size};
}

hr_bytes channel_add_bytes(channel *line, hr_bytes bytes)
{
    return (hr_bytes){bytes.data ? channel_add(line, bytes.data, bytes.size).theirs : NULL,
                      bytes.size};
}

bool wire_buffer_is_intact(wire_buffer buffer)
{
    const uint8_t *guard = (const uint8_t *)buffer.ours + buffer.size;
    return guard[0] == GUARD_BYTE && memcmp(guard, guard + 1, GUARD_SIZE - 1) == 0;
}

typedef struct vigil {
    double allowed_seconds;
    double silent_seconds;
    double stopping_seconds;
    double checked_at;
    uint32_t reports;
} vigil;

/* Returns whether to go on waiting. Time that we were suspended for does not count. */
static bool keep_vigil(const channel *line, vigil *watch, char *cause)
{
    const double now = clock_seconds();
    const double step = fmin(now - watch->checked_at, 5e-3 * POLL_MS);
    const uint32_t reports = atomic_load(&line->frame->reports);
    watch->checked_at = now;
    watch->silent_seconds = reports == watch->reports ? watch->silent_seconds + step : 0;
    watch->reports = reports;
    watch->stopping_seconds += hr_cancel_triggered(line->stop) ? step : 0;
    const double usual = child_plugin(line->process)->rules->hang_seconds;
    const double allowed =
        atomic_load(&line->frame->in_long_step) ? LONG_STEP_FACTOR * usual : watch->allowed_seconds;
    if (watch->stopping_seconds > stopping_seconds)
        snprintf(cause, HR_TEXT_SIZE, "it did not stop when it was asked to");
    else if (usual > 0 && watch->silent_seconds > allowed)
        snprintf(cause, HR_TEXT_SIZE, "it hung: no progress for %.0f s", allowed);
    else
        return true;
    return false;
}

static hr_status conclude(const hr_call *call, const wire_note *note, uint64_t *answer)
{
    if (answer)
        *answer = note->numbers[0];
    return HR_FAIL(call, status_is_known(note->status) ? note->status : HR_FAILED, "%s",
                   note->text);
}

hr_status channel_call(const hr_call *call, channel *line, wire_order order, uint64_t *answer)
{
    const bool is_quick =
        order.op == WIRE_HASH || order.op == WIRE_SEARCH || order.op <= WIRE_DESCRIBE;
    vigil watch = {.allowed_seconds = child_plugin(line->process)->rules->hang_seconds *
                                      (is_quick ? 1 : SET_UP_FACTOR),
                   .checked_at = clock_seconds()};
    atomic_store(&line->frame->cancelled, call->cancelled(call));
    atomic_store(&line->frame->in_long_step, false);
    if (send(line->socket, &order, sizeof order, MSG_NOSIGNAL | MSG_DONTWAIT) != sizeof order)
        return lose(call, line, NULL);

    struct pollfd waits[] = {{line->socket, POLLIN, 0}, {child_output(line->process), POLLIN, 0}};
    char cause[HR_TEXT_SIZE];
    while (keep_vigil(line, &watch, cause)) {
        const int ready = poll(waits, COUNT_OF(waits), POLL_MS);
        atomic_store(&line->frame->cancelled, call->cancelled(call));
        if (ready > 0 && (waits[1].revents & POLLIN))
            child_read_output(line->process);
        else if (ready > 0 && waits[1].revents)
            waits[1].fd = -1;
        /* A program that it started may be holding the socket open. */
        if (ready == 0 && child_has_ended(line->process))
            return lose(call, line, NULL);
        if (ready <= 0 || !waits[0].revents)
            continue;
        wire_note note;
        const ssize_t size = recv(line->socket, &note, sizeof note - 1, MSG_DONTWAIT);
        if (size <= 0)
            return lose(call, line, NULL);
        if ((size_t)size < offsetof(wire_note, text) || note.kind > WIRE_STAGE)
            return lose(call, line, "it wrote nonsense to its connection to hashrack");
        note.text[(size_t)size - offsetof(wire_note, text)] = '\0';
        if (note.kind == WIRE_DONE)
            return conclude(call, &note, answer);
        if (note.kind == WIRE_LOG)
            call->log(call, (uint32_t)note.numbers[0], note.text);
        else
            call->progress(call, note.text, note.numbers[0], note.numbers[1]);
    }
    return lose(call, line, cause);
}
