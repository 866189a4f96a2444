// Stands in for GCC's <bits/stdc++.h> where the C++ library has none: the standard headers, and those of
// GCC's extras that contest code leans on.
#ifndef DUIPAI_STDCXX_H
#define DUIPAI_STDCXX_H

#include <cassert>
#include <cctype>
#include <cerrno>
#include <cfenv>
#include <cfloat>
#include <cinttypes>
#include <climits>
#include <clocale>
#include <cmath>
#include <csetjmp>
#include <csignal>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <cwchar>
#include <cwctype>

#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <chrono>
#include <complex>
#include <deque>
#include <exception>
#include <forward_list>
#include <fstream>
#include <functional>
#include <initializer_list>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <limits>
#include <list>
#include <locale>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <numeric>
#include <queue>
#include <random>
#include <regex>
#include <set>
#include <sstream>
#include <stack>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <valarray>
#include <vector>

#if __cplusplus >= 201703L
#include <any>
#include <charconv>
#include <optional>
#include <string_view>
#include <variant>
#endif

#if __cplusplus >= 202002L
#if __has_include(<bit>)
#include <bit>
#endif
#if __has_include(<compare>)
#include <compare>
#endif
#if __has_include(<concepts>)
#include <concepts>
#endif
#if __has_include(<format>)
#include <format>
#endif
#if __has_include(<numbers>)
#include <numbers>
#endif
#if __has_include(<ranges>)
#include <ranges>
#endif
#if __has_include(<span>)
#include <span>
#endif
#endif

namespace std {
template <class Integer> constexpr int __lg(Integer n) { return 63 - __builtin_clzll(n); }

// libc++ has a __gcd of its own, which refuses signed numbers, or none.
#define DUIPAI_GCD(Integer) \
    inline Integer __gcd(Integer a, Integer b) { return b ? __gcd(b, (Integer) (a % b)) : a; }
DUIPAI_GCD(char)
DUIPAI_GCD(signed char)
DUIPAI_GCD(short)
DUIPAI_GCD(int)
DUIPAI_GCD(long)
DUIPAI_GCD(long long)
DUIPAI_GCD(unsigned char)
DUIPAI_GCD(unsigned short)
DUIPAI_GCD(unsigned)
DUIPAI_GCD(unsigned long)
DUIPAI_GCD(unsigned long long)
#ifdef __SIZEOF_INT128__
DUIPAI_GCD(__int128)
DUIPAI_GCD(unsigned __int128)
#endif
#undef DUIPAI_GCD
}

#endif
