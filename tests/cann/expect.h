/* An assertion for C and C++ that no build flag turns off. */
#ifndef CUBESMITH_TESTS_EXPECT_H
#define CUBESMITH_TESTS_EXPECT_H

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(...) \
    ((__VA_ARGS__) ? (void)0 : (fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #__VA_ARGS__), exit(1)))

#endif /* CUBESMITH_TESTS_EXPECT_H */
