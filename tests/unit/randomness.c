#include "base/randomness.h"

#include "../support/unit.h"
#include "base/ascii.h"

static void text_is_graded_by_who_would_write_it(void **state)
{
    static const char *const samples[][6] = {
        [RANDOMNESS_WORDS] = {"getUserName", "backup2024", "PublicKeyAuthentication", "7f3a 91c2",
                              ""},
        [RANDOMNESS_UNSPOKEN] = {"x86_64-pc-elf", "qwkzrtvb", "20240611", "xxxxxxxxxxxx"},
        [RANDOMNESS_JUMBLE] = {"7f3a91c2", "UDgtEc", "eytax7z3", "oLJjOJ"},
    };

    (void)state;
    for (size_t grade = 0; grade < COUNT_OF(samples); grade++) {
        for (const char *const *sample = samples[grade]; *sample; sample++)
            assert_int_equal(randomness_of(bytes_of(*sample)), grade);
    }
}

static void a_jumble_is_found_among_words(void **state)
{
    (void)state;
    assert_true(randomness_has_jumble(BYTES("service_account_token_9fK2xQ7mZp41 = yes"), 12));
    assert_false(randomness_has_jumble(BYTES("9fK2xQ.7mZp41"), 12));
    assert_false(randomness_has_jumble(BYTES("ChallengeResponseAuthentication no"), 12));
    assert_false(randomness_has_jumble(BYTES("000000000000000000000000"), 12));
}

static void nearly_every_generated_key_holds_a_jumble(void **state)
{
    static const char *const alphabets[] = {
        "0123456789abcdef",
        DIGITS LOWER_CASE,
        DIGITS LOWER_CASE UPPER_CASE,
        LOWER_CASE UPPER_CASE,
    };
    uint64_t seed = 1;
    char key[32];

    (void)state;
    for (size_t row = 0; row < COUNT_OF(alphabets); row++) {
        size_t found = 0;

        for (size_t round = 0; round < 1000; round++) {
            for (size_t index = 0; index < sizeof key; index++)
                key[index] = alphabets[row][chance_below(&seed, strlen(alphabets[row]))];
            found += randomness_has_jumble((struct bytes){key, sizeof key}, 12);
        }
        assert_in_range(found, 970, 1000);
    }
}

static void a_name_is_cut_into_its_words(void **state)
{
    static const char *const words[] = {"X", "API", "Key", "db", "PASS", ""};
    struct bytes rest = BYTES("X-APIKey_dbPASS2");

    (void)state;
    for (size_t index = 0; index < COUNT_OF(words); index++)
        assert_bytes(name_take_word(&rest), words[index]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_graded_by_who_would_write_it),
        cmocka_unit_test(a_jumble_is_found_among_words),
        cmocka_unit_test(nearly_every_generated_key_holds_a_jumble),
        cmocka_unit_test(a_name_is_cut_into_its_words),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
