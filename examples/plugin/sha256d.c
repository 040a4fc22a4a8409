/* A complete plugin: Bitcoin's double SHA-256. docs/plugins.md explains it. */
#include <hashrack/plugin.h>

#include <string.h>

/* ---- SHA-256, as FIPS 180-4 has it ---- */

static uint32_t turn(uint32_t word, uint32_t bits)
{
    return word >> bits | word << (32 - bits);
}

static void compress(uint32_t h[8], const uint8_t block[64])
{
    static const uint32_t k[64] = {
        0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
        0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
        0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
        0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
        0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
        0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
        0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
        0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
        0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
        0xc67178f2};
    uint32_t w[64] = {0};
    for (size_t i = 0; i < 64; i++)
        w[i / 4] = w[i / 4] << 8 | block[i];
    for (size_t t = 16; t < 64; t++)
        w[t] = w[t - 16] + (turn(w[t - 15], 7) ^ turn(w[t - 15], 18) ^ w[t - 15] >> 3) + w[t - 7] +
               (turn(w[t - 2], 17) ^ turn(w[t - 2], 19) ^ w[t - 2] >> 10);
    uint32_t v[8];
    memcpy(v, h, sizeof v);
    for (size_t t = 0; t < 64; t++) {
        const uint32_t first = v[7] + (turn(v[4], 6) ^ turn(v[4], 11) ^ turn(v[4], 25)) +
                               ((v[4] & v[5]) ^ (~v[4] & v[6])) + k[t] + w[t];
        const uint32_t second = (turn(v[0], 2) ^ turn(v[0], 13) ^ turn(v[0], 22)) +
                                ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        memmove(v + 1, v, 7 * sizeof *v);
        v[4] += first;
        v[0] = first + second;
    }
    for (size_t i = 0; i < 8; i++)
        h[i] += v[i];
}

static void sha256(hr_bytes input, uint8_t digest[32])
{
    uint32_t h[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                     0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    const size_t whole = input.size / 64 * 64;
    for (size_t done = 0; done < whole; done += 64)
        compress(h, input.data + done);
    uint8_t tail[128] = {0};
    const size_t tail_size = input.size - whole < 56 ? 64 : 128;
    memcpy(tail, input.data + whole, input.size - whole);
    tail[input.size - whole] = 0x80;
    hr_nonce_write(tail + tail_size - 8, 8, HR_BIG_ENDIAN, 8 * input.size);
    for (size_t done = 0; done < tail_size; done += 64)
        compress(h, tail + done);
    for (size_t i = 0; i < 8; i++)
        hr_nonce_write(digest + 4 * i, 4, HR_BIG_ENDIAN, h[i]);
}

/* ---- The plugin ---- */

static hr_status hash(const hr_call *call, const hr_hash_request *request, hr_hash_result *result)
{
    for (uint32_t i = 0; i < request->items.count; i++) {
        if (call->cancelled(call))
            return HR_CANCELLED;
        uint8_t first[32];
        sha256(hr_item_input(request, i), first);
        sha256((hr_bytes){first, sizeof first}, result->outputs + 32 * (size_t)i);
    }
    return HR_OK;
}

static const hr_shape shape = {.size = sizeof shape,
                               .output_sizes = {32},
                               .nonce_offset = 76,
                               .nonce_width = 4,
                               .nonce_order = HR_LITTLE_ENDIAN,
                               .digest_order = HR_LITTLE_ENDIAN};

/* The genesis block. */
static const hr_answer answers[] = {
    {.size = sizeof(hr_answer),
     .input = "0100000000000000000000000000000000000000000000000000000000000000000000003ba3edfd"
              "7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a29ab5f49ffff001d1dac2b7c",
     .outputs = "6fe28c0ab6f1b372c1a6a246ae63f74f931e8365e15a089c68d6190000000000"}};

static const hr_algorithm algorithms[] = {{.size = sizeof(hr_algorithm),
                                           .name = "sha256d",
                                           .summary = "Bitcoin: SHA-256, twice",
                                           .shape = &shape,
                                           .answers = HR_ARRAY(answers)}};

REGISTER_HASHER(.name = "example-sha256d", .version = "1.0", .summary = "The example plugin",
                .algorithms = HR_ARRAY(algorithms), .hash = hash);
