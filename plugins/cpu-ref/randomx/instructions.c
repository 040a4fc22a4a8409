/* What each instruction does (specification, 5.2 to 5.5). */
#include "machine.h"

#include <fenv.h>
#include <math.h>

static double number_of(uint64_t bits)
{
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static uint64_t bits_of(double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

void machine_convert_f(const uint8_t *bytes, uint64_t pair[2])
{
    for (size_t half = 0; half < 2; half++)
        pair[half] = bits_of((int32_t)load32(bytes + 4 * half));
}

void machine_convert_e(const machine *vm, const uint8_t *bytes, uint64_t pair[2])
{
    machine_convert_f(bytes, pair);
    for (size_t half = 0; half < 2; half++)
        pair[half] = (pair[half] & UINT64_MAX >> 8) | vm->e_masks[half];
}

static uint8_t *place(const machine *vm, instruction op, uint64_t base, bool anywhere)
{
    const uint32_t level_bytes = anywhere     ? vm->variant->l3_bytes
                                 : op.mod & 3 ? RX_L1_BYTES
                                              : vm->variant->l2_bytes;
    return vm->scratchpad + ((base + op.imm) & (level_bytes - 8));
}

static uint64_t integer_operand(const machine *vm, instruction op)
{
    const bool same = op.src == op.dst;
    switch (op.kind) {
    case RX_IADD_M:
    case RX_ISUB_M:
    case RX_IMUL_M:
    case RX_IMULH_M:
    case RX_ISMULH_M:
    case RX_IXOR_M:
        return load64(place(vm, op, same ? 0 : vm->r[op.src], same));
    case RX_IADD_RS:
        return (vm->r[op.src] << (op.mod >> 2 & 3)) + (op.dst == 5 ? sign_extend(op.imm) : 0);
    case RX_IMUL_RCP:
        return rx_has_reciprocal(op.imm) ? rx_reciprocal(op.imm) : 1;
    case RX_IMULH_R:
    case RX_ISMULH_R:
        return vm->r[op.src];
    default:
        return same ? sign_extend(op.imm) : vm->r[op.src];
    }
}

static uint64_t integer_result(uint8_t kind, uint64_t dst, uint64_t src)
{
    switch (kind) {
    case RX_IADD_RS:
    case RX_IADD_M:
        return dst + src;
    case RX_ISUB_R:
    case RX_ISUB_M:
        return dst - src;
    case RX_IMULH_R:
    case RX_IMULH_M:
        return multiply_high(dst, src);
    case RX_ISMULH_R:
    case RX_ISMULH_M:
        return multiply_high_signed(dst, src);
    case RX_INEG_R:
        return -dst;
    case RX_IXOR_R:
    case RX_IXOR_M:
        return dst ^ src;
    case RX_IROR_R:
        return rotate_right(dst, src);
    case RX_IROL_R:
        return rotate_right(dst, -src);
    default: /* RX_IMUL_R, RX_IMUL_M and RX_IMUL_RCP */
        return dst * src;
    }
}

static uint64_t float_result(uint8_t kind, uint64_t dst, uint64_t src)
{
    switch (kind) {
    case RX_FADD_R:
    case RX_FADD_M:
        return bits_of(number_of(dst) + number_of(src));
    case RX_FSUB_R:
    case RX_FSUB_M:
        return bits_of(number_of(dst) - number_of(src));
    case RX_FMUL_R:
        return bits_of(number_of(dst) * number_of(src));
    case RX_FDIV_M:
        return bits_of(number_of(dst) / number_of(src));
    case RX_FSQRT_R:
        return bits_of(sqrt(number_of(dst)));
    default: /* RX_FSCAL_R */
        return dst ^ UINT64_C(0x80f0000000000000);
    }
}

static void execute_float(machine *vm, instruction op)
{
    uint64_t *dst = op.kind >= RX_FMUL_R ? vm->e[op.dst % 4] : vm->f[op.dst % 4];
    uint64_t src[2] = {vm->a[op.src % 4][0], vm->a[op.src % 4][1]};
    if (op.kind == RX_FADD_M || op.kind == RX_FSUB_M)
        machine_convert_f(place(vm, op, vm->r[op.src], false), src);
    else if (op.kind == RX_FDIV_M)
        machine_convert_e(vm, place(vm, op, vm->r[op.src], false), src);
    for (size_t half = 0; half < 2; half++)
        dst[half] = float_result(op.kind, dst[half], src[half]);
}

static void swap(uint64_t *a, uint64_t *b)
{
    const uint64_t old = *a;
    *a = *b;
    *b = old;
}

static bool branch(machine *vm, instruction op)
{
    const uint64_t bit = UINT64_C(1) << ((op.mod >> 4) + 8);
    vm->r[op.dst] += (sign_extend(op.imm) | bit) & ~(bit >> 1);
    return (vm->r[op.dst] & 0xff * bit) == 0;
}

static void set_rounding(const machine *vm, instruction op)
{
    static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    const uint64_t rotated = rotate_right(vm->r[op.src], op.imm);
    if (!vm->variant->v2 || (rotated & 0x3c) == 0)
        fesetround(modes[rotated & 3]);
}

bool machine_execute(machine *vm, instruction op)
{
    if (op.kind < RX_ISWAP_R) {
        vm->r[op.dst] = integer_result(op.kind, vm->r[op.dst], integer_operand(vm, op));
    } else if (op.kind == RX_ISWAP_R) {
        swap(&vm->r[op.dst], &vm->r[op.src]);
    } else if (op.kind == RX_FSWAP_R) {
        uint64_t *pair = op.dst < 4 ? vm->f[op.dst] : vm->e[op.dst - 4];
        swap(&pair[0], &pair[1]);
    } else if (op.kind == RX_CBRANCH) {
        return branch(vm, op);
    } else if (op.kind == RX_CFROUND) {
        set_rounding(vm, op);
    } else if (op.kind == RX_ISTORE) {
        store64(place(vm, op, vm->r[op.dst], op.mod >> 4 >= 14), vm->r[op.src]);
    } else {
        execute_float(vm, op);
    }
    return false;
}

uint32_t instruction_modifies(instruction op)
{
    if (op.kind == RX_CBRANCH)
        return 0xff;
    if (op.kind == RX_ISWAP_R)
        return 1U << op.dst ^ 1U << op.src;
    if (op.kind > RX_ISWAP_R || (op.kind == RX_IMUL_RCP && !rx_has_reciprocal(op.imm)))
        return 0;
    return 1U << op.dst;
}
