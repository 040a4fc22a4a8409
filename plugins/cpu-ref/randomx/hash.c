/* The whole hash, and the loop that runs a program (specification, 2, 4.5 and 4.6). */
#include "aes.h"
#include "dataset.h"
#include "machine.h"

#include <blake2.h>
#include <fenv.h>
#include <stdlib.h>

enum {
    CONFIGURATION_BYTES = 128,
    ITERATIONS_BETWEEN_CHECKS = 256
};

typedef struct program {
    instruction ops[RX_MAX_PROGRAM_SIZE];
    uint32_t targets[RX_MAX_PROGRAM_SIZE]; /* of the branches */
    uint32_t read_registers[4];
    uint64_t first_item;
    uint32_t ma, mx;
} program;

static void configure(machine *vm, program *code, const uint8_t *bytes)
{
    uint64_t words[CONFIGURATION_BYTES / 8];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = load64(bytes + 8 * i);
    for (size_t i = 0; i < 8; i++) {
        vm->r[i] = 0;
        vm->a[i / 2][i % 2] = (1023 + (words[i] >> 59)) << 52 | (words[i] & UINT64_MAX >> 12);
    }
    code->ma = (uint32_t)words[8];
    code->mx = (uint32_t)words[10];
    for (uint32_t i = 0; i < 4; i++)
        code->read_registers[i] = 2 * i + (words[12] >> i & 1);
    code->first_item = words[13] % (RX_DATASET_EXTRA_ITEMS + 1);
    for (size_t half = 0; half < 2; half++)
        vm->e_masks[half] = (0x30 | words[14 + half] >> 60) << 56 | (words[14 + half] & 0x3fffff);
}

static void decode(const rx_constants *constants, const uint8_t *bytes, uint32_t size,
                   program *code)
{
    uint32_t after_last_change[8] = {0};
    for (uint32_t i = 0; i < size; i++, bytes += 8) {
        const instruction op = {constants->instructions[bytes[0]], bytes[1] & 7, bytes[2] & 7,
                                bytes[3], load32(bytes + 4)};
        code->ops[i] = op;
        code->targets[i] = after_last_change[op.dst];
        for (uint32_t number = 0; number < 8; number++)
            if (instruction_modifies(op) >> number & 1)
                after_last_change[number] = i + 1;
    }
}

static void store_pairs(uint8_t *bytes, uint64_t pairs[4][2])
{
    for (size_t i = 0; i < 8; i++)
        store64(bytes + 8 * i, pairs[i / 2][i % 2]);
}

static void mix_e_into_f(machine *vm)
{
    uint8_t f[64];
    uint8_t e[64];
    store_pairs(f, vm->f);
    store_pairs(e, vm->e);
    for (size_t key = 0; vm->variant->v2 && key < 4; key++)
        for (size_t i = 0; i < 4; i++)
            (i % 2 ? aes_decrypt_round : aes_encrypt_round)(f + 16 * i, e + 16 * key);
    for (size_t i = 0; i < 8; i++)
        vm->f[i / 2][i % 2] = load64(f + 8 * i) ^ (vm->variant->v2 ? 0 : load64(e + 8 * i));
}

static void iterate(machine *vm, program *code, const rx_key *key, bool first)
{
    const uint32_t *read = code->read_registers;
    const uint32_t line_mask = vm->variant->l3_bytes - 64;
    const uint64_t mix = vm->r[read[0]] ^ vm->r[read[1]];
    uint8_t *line0 = vm->scratchpad + (((first ? code->mx : 0) ^ mix) & line_mask);
    uint8_t *line1 = vm->scratchpad + (((first ? code->ma : 0) ^ mix >> 32) & line_mask);
    for (size_t i = 0; i < 8; i++)
        vm->r[i] ^= load64(line0 + 8 * i);
    for (size_t i = 0; i < 4; i++) {
        machine_convert_f(line1 + 8 * i, vm->f[i]);
        machine_convert_e(vm, line1 + 32 + 8 * i, vm->e[i]);
    }

    for (uint32_t pc = 0; pc < vm->variant->program_size;)
        pc = machine_execute(vm, code->ops[pc]) ? code->targets[pc] : pc + 1;

    uint64_t item[8];
    dataset_item(key, code->first_item + code->ma / RX_ITEM_BYTES % RX_DATASET_BASE_ITEMS, item);
    *(vm->variant->v2 ? &code->ma : &code->mx) ^= (uint32_t)(vm->r[read[2]] ^ vm->r[read[3]]);
    const uint32_t ma = code->ma;
    code->ma = code->mx;
    code->mx = ma;
    for (size_t i = 0; i < 8; i++)
        store64(line1 + 8 * i, vm->r[i] ^= item[i]);
    mix_e_into_f(vm);
    store_pairs(line0, vm->f);
}

static hr_status run_programs(const hr_call *call, machine *vm, const rx_key *key, hr_bytes input,
                              uint8_t *hash)
{
    const rx_variant *variant = vm->variant;
    rx_constants constants;
    rx_constants_of(variant, &constants);
    uint8_t seed[BLAKE2B_OUTBYTES];
    blake2b(seed, input.data, NULL, sizeof seed, input.size, 0);
    aes_generate_1r(&constants, seed, vm->scratchpad, variant->l3_bytes);

    uint8_t register_file[256];
    for (uint32_t number = 0; number < variant->programs; number++) {
        uint8_t bytes[CONFIGURATION_BYTES + 8 * RX_MAX_PROGRAM_SIZE];
        program code;
        aes_generate_4r(&constants, seed, bytes, CONFIGURATION_BYTES + 8 * variant->program_size);
        configure(vm, &code, bytes);
        decode(&constants, bytes + CONFIGURATION_BYTES, variant->program_size, &code);
        for (uint32_t i = 0; i < variant->iterations; i++) {
            if (i % ITERATIONS_BETWEEN_CHECKS == 0 && call->cancelled(call))
                return HR_CANCELLED;
            iterate(vm, &code, key, i == 0);
        }
        for (size_t i = 0; i < 8; i++)
            store64(register_file + 8 * i, vm->r[i]);
        store_pairs(register_file + 64, vm->f);
        store_pairs(register_file + 128, vm->e);
        store_pairs(register_file + 192, vm->a);
        blake2b(seed, register_file, NULL, sizeof seed, sizeof register_file, 0);
    }
    aes_hash_1r(&constants, register_file + 192, vm->scratchpad, variant->l3_bytes);
    blake2b(hash, register_file, NULL, RX_HASH_SIZE, sizeof register_file, 0);
    return HR_OK;
}

hr_status randomx_hash(const hr_call *call, const rx_variant *variant, const rx_key *key,
                       hr_bytes input, uint8_t hash[RX_HASH_SIZE])
{
    machine vm = {.variant = variant, .scratchpad = malloc(variant->l3_bytes)};
    if (!vm.scratchpad)
        return FAIL_NO_MEMORY(call, "a scratchpad");
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    const hr_status status = run_programs(call, &vm, key, input, hash);
    fesetenv(&callers);
    free(vm.scratchpad);
    return status;
}
