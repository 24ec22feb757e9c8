/* Rau's interleaving by an irreducible polynomial: any power-of-two stride visits every place in
 * turn. Counts that are no power of two, or above 4096, are mixed instead. */
#include "cache/hash.h"

/* For each degree, the first 64 outputs of a maximal-length shift register. Any `degree`
 * consecutive shifts of one are independent over any `degree` consecutive bits. */
static const uint64_t SEQUENCES[] = {0,
                                     UINT64_C(0xffffffffffffffff),
                                     UINT64_C(0x6db6db6db6db6db6),
                                     UINT64_C(0x74e9d3a74e9d3a74),
                                     UINT64_C(0x8f591eb23d647ac8),
                                     UINT64_C(0x2bb1f3485763e690),
                                     UINT64_C(0x7eacdda4e2f28c20),
                                     UINT64_C(0x70be57344f143040),
                                     UINT64_C(0xda82764981d23880),
                                     UINT64_C(0x4ecbd86a9c862100),
                                     UINT64_C(0xaf0a90b260890200),
                                     UINT64_C(0x82c04aa110280400),
                                     UINT64_C(0x4462ba44a84a0800)};

uint32_t hash_poly(uint32_t low, uint64_t high, struct divisor count)
{
    if (!count.is_power_of_two || count.shift >= COUNT_OF(SEQUENCES))
        return hash_mix(low, high, count);
    uint64_t number = high << count.shift | low;
    uint32_t place = 0;
    for (unsigned bit = 0; bit < count.shift; bit++)
        place |= (count_bits(number & SEQUENCES[count.shift] >> bit) & 1) << bit;
    return place;
}
