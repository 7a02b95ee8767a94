// A back-off n-gram model as an automaton. All scores are natural logs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

namespace sentrack::translation {

// A trie, sorted by parent and then by word. Node 0 is the empty n-gram, and node 1 + w is the word w.
struct Ngrams {
    std::vector<int> parent, word;
    // The node of the same n-gram without its first word, to which it backs off.
    std::vector<int> suffix;
    std::vector<double> score, backoff;
};

class LanguageModel {
public:
    static constexpr int kBegin = 0, kEnd = 1;

    // Throws std::invalid_argument unless the arrays form a trie in the order described above.
    explicit LanguageModel(Ngrams ngrams) : ngrams_(std::move(ngrams)), children_(ngrams_.parent.size() + 1, 1) {
        const int count = static_cast<int>(ngrams_.parent.size());
        for (const std::size_t size :
             {ngrams_.word.size(), ngrams_.suffix.size(), ngrams_.score.size(), ngrams_.backoff.size()}) {
            require(std::cmp_equal(size, count));
        }
        for (int node = 1; node < count; ++node) {
            const int parent = ngrams_.parent[node], suffix = ngrams_.suffix[node];
            require(0 <= suffix && suffix < node && parent < node && parent >= std::max(ngrams_.parent[node - 1], 0));
            require(parent > 0 || ngrams_.word[node] == node - 1);
            children_[parent + 1] = node + 1;
        }
        for (int node = 0; node < count; ++node) {
            children_[node + 1] = std::max(children_[node + 1], children_[node]);
        }
        require(count > 0 && words() > kEnd);
    }

    [[nodiscard]] int words() const { return children_[1] - 1; }

    [[nodiscard]] std::size_t nodes() const { return ngrams_.parent.size(); }

    struct Step {
        double score;
        // The node of the longest known n-gram that ends with the word.
        int node;
    };

    // Gives log P(word | state), where word < words(). `state` is a trie node, and becomes the longest n-gram that
    // ends with this word and has children.
    Step advance(int& state, int word) const {
        double score = 0;
        int node = word + 1;
        for (; state != 0; state = ngrams_.suffix[state]) {
            const auto begin = ngrams_.word.begin(), last = begin + children_[state + 1];
            if (const auto at = std::lower_bound(begin + children_[state], last, word); at != last && *at == word) {
                node = static_cast<int>(at - begin);
                break;
            }
            score += ngrams_.backoff[state];
        }
        state = node;
        while (state != 0 && children_[state] == children_[state + 1]) {
            state = ngrams_.suffix[state];
        }
        return {.score = score + ngrams_.score[node], .node = node};
    }

    // The sum of `values`, which has one for each node, over an n-gram and all its suffixes.
    [[nodiscard]] double sum_over_suffixes(std::span<const float> values, int node) const {
        double total = 0;
        for (; node != 0; node = ngrams_.suffix[node]) {
            total += values[node];
        }
        return total;
    }

private:
    static void require(bool holds) {
        if (!holds) {
            throw std::invalid_argument("the n-grams are out of order");
        }
    }

    Ngrams ngrams_;
    // The children of node n are the nodes from children_[n] up to, but not including, children_[n + 1].
    std::vector<int> children_;
};

}  // namespace sentrack::translation
