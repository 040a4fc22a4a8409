/* The form in which the virtual machine runs a program: two streams of ops.
 *
 * Floating-point registers never feed integer ones within an iteration, so the floating-point
 * stream may lag. What it needs of the other, memory operands and rounding modes, is pushed to it
 * through a short queue. */

/* An integer op is a control word and an immediate. Its operand is the loaded word, or else the
 * source register times a small factor, plus the immediate. */
#define OP_DST(control) ((control)&7)
#define OP_SRC(control) ((control) >> 3 & 7)
/* A branch's condition, or the log of how much smaller than 2 MiB an access's level is. */
#define OP_AMOUNT(control) ((control) >> 6 & 15)
#define LARGEST_SCRATCHPAD 0x200000U
#define OP_FLOATS_BEFORE(control) ((control) >> 10 & 511)
#define OP_FACTOR(control) ((int)(control) >> 27)

#define WITH_REGISTERS(dst, src) ((dst) | (src) << 3)
#define WITH_AMOUNT(amount) ((amount) << 6)
#define WITH_FLOATS_BEFORE(count) ((count) << 10)
#define WITH_FACTOR(factor) ((uint)(factor) << 27)

#define OP_ODD (1U << 19)
#define OP_UPPER (1U << 20)
#define OP_RARE (1U << 21)
#define OP_KIND(control) ((control) & (OP_RARE | OP_UPPER | OP_ODD))
#define OP_ADD 0
#define OP_XOR OP_ODD
#define OP_MULTIPLY OP_UPPER
#define OP_ROTATE (OP_UPPER | OP_ODD)
#define OP_HIGH OP_RARE
#define OP_SIGNED_HIGH (OP_RARE | OP_ODD)
#define OP_SWAP (OP_RARE | OP_UPPER)
#define OP_END (OP_RARE | OP_UPPER | OP_ODD)

#define OP_IS_WIDE (1U << 22) /* the next op is a filler, and holds the immediate's high half */
#define OP_BRANCHES (1U << 23)
#define OP_STORES (1U << 24)
#define OP_LOADS (1U << 25)
#define OP_PUSHES (1U << 26) /* the loaded word, or else the result, goes to the queue instead */
#define OP_FILLER (OP_STORES | OP_IS_WIDE)
#define OP_STARTS_A_ROUND (OP_RARE | OP_LOADS | OP_PUSHES)

/* A floating-point op is a byte: its kind, a source in group A and a destination, two bits each. */
#define FLOAT_OP(kind, dst, src) ((kind) << 4 | ((src)&3) << 2 | ((dst)&3))

/* Bit 0 subtracts, bit 2 means group E, and bit 3 takes a word from the queue. */
enum float_kind {
    FLOAT_ADD = 0,
    FLOAT_SUBTRACT = 1,
    FLOAT_SWAP_F = 2,
    FLOAT_SCALE = 3,
    FLOAT_MULTIPLY = 4,
    FLOAT_SWAP_E = 6,
    FLOAT_ROOT = 7,
    FLOAT_ADD_QUEUED = 8,
    FLOAT_SUBTRACT_QUEUED = 9,
    FLOAT_SET_ROUNDING = 10,
    FLOAT_DIVIDE = 15
};
