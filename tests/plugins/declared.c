/* The smallest plugin, with the one flaw that FLAW names, if any. */
#include <hashrack/plugin.h>

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    NONE,
    NEWER_MINOR,
    NEWER_MAJOR,
    NO_SYMBOL,
    TINY_TABLE,
    WILD_NAME,
    BAD_NAME,
    NO_HASH,
    NO_ANSWER,
    BAD_ANSWER,
    WRONG_ANSWER,
    WIDE_NONCE,
    HUGE_COUNT,
    IMPOSTOR,
    MISDESCRIBED,
    LOAD_CRASH,
    LOAD_HANG,
    LOAD_MEET
};

#define IF(flaw, then, otherwise) (FLAW == (flaw) ? (then) : (otherwise))

/* Leaves a byte in a file, and waits for another copy of this plugin to do so. */
static void meet(const char *path)
{
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT, 0600);
    if (write(file, "", 1) != 1)
        abort();
    while (lseek(file, 0, SEEK_END) < 2)
        poll(NULL, 0, 1);
    close(file);
}

__attribute__((constructor)) static void load(void)
{
    if (IF(LOAD_CRASH, 1, 0))
        abort();
    while (IF(LOAD_HANG, 1, 0))
        pause();
    const char *meeting = IF(LOAD_MEET, getenv("FAKE_MEETING"), NULL);
    if (meeting)
        meet(meeting);
}

static hr_status hash(const hr_call *call, const hr_hash_request *request, hr_hash_result *result)
{
    (void)call;
    for (uint32_t i = 0; i < request->items.count; i++)
        result->outputs[i] = (uint8_t)hr_item_input(request, i).size;
    return HR_OK;
}

static const hr_shape shape = {
    .size = sizeof shape, .output_sizes = {1}, .nonce_width = IF(WIDE_NONCE, 9, 0)};
static const hr_answer answer = {.size = sizeof answer,
                                 .input = IF(BAD_ANSWER, "xyz", "0000"),
                                 .outputs = IF(WRONG_ANSWER, "03", "02")};
static const hr_algorithm algorithm = {.size = sizeof algorithm,
                                       .name = IF(MISDESCRIBED, "blake2b/sia", "length"),
                                       .summary = "The input's length",
                                       .shape = &shape,
                                       .answers = {&answer, IF(NO_ANSWER, 0, 1), sizeof answer}};

/* As a plugin of a later minor would be: the same table, with more after it. */
__attribute__((visibility("default"))) const struct {
    hr_hasher table;
    uint64_t later_fields[4];
} entry __asm__(SYMBOL) = {
    {.abi_major = IF(NEWER_MAJOR, 2, 1),
     .abi_minor = IF(NEWER_MINOR, 7, 0),
     .size = IF(TINY_TABLE, 8, IF(NEWER_MINOR, sizeof entry, sizeof(hr_hasher))),
     .name = IF(WILD_NAME, (const char *)8, IF(BAD_NAME, "../x", IF(IMPOSTOR, "cpu-ref", NAME))),
     .version = "1",
     .summary = "Small",
     .algorithms = {&algorithm, IF(HUGE_COUNT, UINT32_MAX, 1), sizeof algorithm},
     .hash = IF(NO_HASH, NULL, hash)},
    {1, 2, 3, 4}};
