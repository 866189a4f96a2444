// duipai's built-in comparisons, for judges that lack them.
#include <algorithm>
#include <cctype>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace duipai {
using std::string;

enum Spacing { EXACT, OPTIONAL_FINAL_EMPTY_LINES, LINES, TRIMMED_LINES, TOKENS_BY_LINE, TOKENS_BY_FILLED_LINE, TOKENS };

struct Comparison {
    Spacing spacing;
    bool ignore_case, any_order, tolerant, exact_integers;
    long double absolute, relative;
};

inline string contents(FILE *file) {
    string text;
    char block[1 << 14];
    while (size_t size = fread(block, 1, sizeof block, file)) text.append(block, size);
    return text;
}

inline string contents(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return "";
    string text = contents(file);
    fclose(file);
    return text;
}

inline bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

// The text without the white space that does not count. Where only tokens count, each gets a line.
inline string tidied(const string &text, const Comparison &rule) {
    if (rule.spacing == EXACT) return text;
    const bool by_token = rule.spacing >= TOKENS_BY_LINE, keeps_blanks = rule.spacing < LINES;
    string tidy(text.size() + 1, 0);
    char *const first = &tidy[0], *end = first;
    const char *at = text.c_str() + (text.compare(0, 3, "\xEF\xBB\xBF") ? 0 : 3);
    for (const char *stop = text.c_str() + text.size(); at <= stop; at++) {
        char letter = at < stop ? *at : '\n';
        if (by_token && is_space(letter)) {
            if (rule.spacing == TOKENS) letter = '\n';
            else if (letter != '\n') letter = ' ';
            bool repeats = end == first || is_space(end[-1]);
            if (repeats && (rule.spacing == TOKENS || letter == ' ')) continue;
        }
        if (end == first || end[-1] == '\n') {
            bool is_indent = is_space(letter) && (letter != '\n' || end == first);
            if (rule.spacing == TRIMMED_LINES ? is_indent : rule.spacing == TOKENS_BY_FILLED_LINE && letter == '\n')
                continue;
        }
        if (letter == '\n')
            while (end > first && end[-1] != '\n' && (keeps_blanks ? end[-1] == '\r' : is_space(end[-1]))) end--;
        *end++ = rule.ignore_case ? tolower((unsigned char)letter) : letter;
    }
    char *last = end;
    while (last > first && is_space(last[-1])) last--;
    tidy.resize(std::find(last, end, '\n') - first);
    return tidy;
}

// The line that starts at `at`, which moves past it.
inline string next_line(const string &text, size_t &at) {
    size_t start = at, end = std::min(text.find('\n', at), text.size());
    at = end + 1;
    return text.substr(start, end - start);
}

inline string with_sorted_lines(const string &text) {
    std::vector<string> lines;
    for (size_t at = 0; at < text.size();) lines.push_back(next_line(text, at));
    std::sort(lines.begin(), lines.end());
    string sorted;
    for (const string &line : lines) sorted += line + '\n';
    return sorted;
}

inline bool is_integer(const string &token) {
    size_t start = token[0] == '+' || token[0] == '-';
    return token.size() > start && token.find_first_not_of("0123456789", start) == string::npos;
}

inline string canonical_integer(const string &token) {
    size_t start = token.find_first_not_of("+-0");
    return start == string::npos ? "0" : (token[0] == '-' ? "-" : "") + token.substr(start);
}

inline bool read_number(const string &token, long double &value) {
    if (token.empty() || token.find_first_not_of("0123456789+-.eE") != string::npos) return false;
    char *end;
    value = strtold(token.c_str(), &end);
    return !*end && fabsl(value) <= DBL_MAX;
}

inline bool is_close(const string &expected, const string &actual, const Comparison &rule) {
    if (rule.exact_integers && is_integer(expected) && is_integer(actual))
        return canonical_integer(expected) == canonical_integer(actual);
    long double wanted, found;
    if (!read_number(expected, wanted) || !read_number(actual, found)) return false;
    // In binary, an error of exactly the tolerance can come out a little above it.
    long double rounding = 2 * LDBL_EPSILON * std::max(fabsl(wanted), fabsl(found));
    return fabsl(wanted - found) <= std::max(rule.absolute, rule.relative * fabsl(wanted)) + rounding;
}

// Where the output first differs, or nothing. It quotes neither text, since Hydro obeys commands in a message.
inline string difference(const string &answer, const string &output, const Comparison &rule) {
    string expected = tidied(answer, rule), actual = tidied(output, rule);
    if (rule.any_order) expected = with_sorted_lines(expected), actual = with_sorted_lines(actual);
    if (expected == actual) return "";
    for (size_t wanted_at = 0, found_at = 0, number = 1;; number++) {
        if (wanted_at > expected.size()) return found_at > actual.size() ? "" : "the output is too long";
        if (found_at > actual.size()) return "the output is too short";
        string wanted = next_line(expected, wanted_at), found = next_line(actual, found_at);
        if (wanted != found && !(rule.tolerant && is_close(wanted, found, rule)))
            return (rule.spacing == TOKENS ? "token " : "line ") + std::to_string(number) + " differs";
    }
}
}  // namespace duipai
