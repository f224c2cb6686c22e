/* A program for reports to be written about. -DNEW changes it, and moves its data. */
#include <stdio.h>

#define KEPT __attribute__((noinline, noclone))

#ifdef NEW
int spacer[64] = {1};
#endif
int counts[256];
volatile unsigned modulus = 251;

KEPT unsigned checksum(const unsigned char *text, int size)
{
    unsigned sum = 0;
    for (int i = 0; i < size; i++) {
#ifdef NEW
        sum = (sum * 33 + text[i]) % modulus;
#else
        sum = sum * 33 + text[i];
#endif
    }
    return sum;
}

KEPT void tally(const unsigned char *text, int size)
{
    for (int i = 0; i < size; i++) {
#ifdef NEW
        counts[text[i]] += 5;
#else
        counts[text[i]] += 3;
#endif
    }
}

KEPT void placeholder_that_tests_overwrite_with_a_name_of_their_own_choice_0123456789(int count)
{
    for (int i = 0; i < count; i++) /* </script><script>alert(1)</script> ``` | */
        puts("</script><img src=x onerror=alert(1)> ``` | \n \033[31m");
}

int main(int count, char **words)
{
    const unsigned char *text = (const unsigned char *)words[0];
    tally(text, count);
    placeholder_that_tests_overwrite_with_a_name_of_their_own_choice_0123456789(count);
    return (int)checksum(text, count) + counts[1];
}
