#include "decoder.hpp"

#include <bit>
#include <compare>
#include <functional>
#include <limits>
#include <map>
#include <queue>
#include <set>
#include <tuple>
#include <unordered_map>

namespace sentrack::translation {
namespace {

constexpr double kNever = -std::numeric_limits<double>::infinity();
// Limits the search for distinct sentences, since many paths differ only in their phrase boundaries.
constexpr std::size_t kPathsForEachWanted = 30;
// How many of a phrase's first words owe much of their score to the phrase before.
constexpr std::size_t kWordsInContext = 2;

// An edge of the search graph, which appends `option` to the hypotheses of node `from`.
struct Arc {
    int from, option;
    double score;
};

// The states of the word model and the clause model.
struct State {
    int words, clauses;

    auto operator<=>(const State&) const = default;
};

// Hypotheses are recombined into one node if they have the same covered slots, model states and last slot,
// since every continuation then scores the same for them.
struct Node {
    std::uint64_t covered;
    State state;
    int last;
    double score;
    // The estimated score of the slots that are not yet covered.
    double future;
    std::vector<Arc> arcs;
};

// The nodes that cover the same number of slots.
struct Stack {
    std::map<std::tuple<std::uint64_t, State, int>, int> nodes;
    // The `beam` best values of score + future that nodes had when they were created, with the worst on top.
    std::priority_queue<double, std::vector<double>, std::greater<>> estimates;
    // The pruning threshold: a hypothesis whose score + future is lower is dropped.
    double floor = kNever;
};

// The options that cover the same slots.
struct Group {
    std::vector<int> options;
    // The best of their scores out of context, split equally among the slots.
    double worth = kNever;
};

class Decoder {
public:
    Decoder(const Models& models, std::span<const Option> options, const Search& search)
        : models_(models),
          options_(options),
          search_(search),
          edge_(static_cast<int>(search.order.size()) - 1),
          stacks_(std::popcount(search.slots) + 1) {
        for (const Option& option : options) {
            State state{};
            double estimate = option.score + joints_score(state, option.joints), hope = option.score;
            for (std::size_t place = 0; place < option.words.size(); ++place) {
                const double score = word_score(state, option.words[place]);
                estimate += score;
                hope += place < kWordsInContext ? 0 : score;
            }
            hopes_.push_back(hope);
            Group& group = by_slots_[option.slots];
            group.options.push_back(static_cast<int>(hopes_.size()) - 1);
            group.worth = std::max(group.worth, estimate / std::popcount(option.slots));
        }
        // Try the best options first, so that a stack's pruning threshold rises early.
        for (auto& [slots, group] : by_slots_) {
            std::ranges::stable_sort(group.options, std::greater{}, [&](int index) { return hopes_[index]; });
        }
    }

    std::vector<Translation> run() {
        const State begin{.words = LanguageModel::kBegin + 1, .clauses = LanguageModel::kBegin + 1};
        nodes_.push_back(
            {.covered = 0, .state = begin, .last = edge_, .score = 0, .future = worth_of(search_.slots), .arcs = {}});
        stacks_[0].nodes[{0, begin, edge_}] = 0;
        for (std::size_t size = 0; size + 1 < stacks_.size(); ++size) {
            for (const int node : survivors(stacks_[size])) {
                expand(node);
            }
        }
        Node end{.covered = search_.slots, .state = {}, .last = edge_, .score = kNever, .future = 0, .arcs = {}};
        for (const int node : survivors(stacks_.back())) {
            State state = nodes_[node].state;
            const double score =
                word_score(state, LanguageModel::kEnd) + joints_score(state, {&LanguageModel::kEnd, 1});
            end.arcs.push_back({.from = node, .option = -1, .score = score + search_.order[nodes_[node].last][edge_]});
            end.score = std::max(end.score, nodes_[node].score + end.arcs.back().score);
        }
        nodes_.push_back(std::move(end));
        return best_paths();
    }

private:
    // A partial path from `node` to the final node, as a linked list through `next`.
    struct Tail {
        int node, option, next;
        double score;
    };

    double word_score(State& state, int word) const {
        const auto [fluency, node] = models_.words.advance(state.words, word);
        const double miss = 1 - models_.words.sum_over_suffixes(models_.matches, node);
        return search_.fluency_weight * fluency - search_.miss_weight * miss;
    }

    double joints_score(State& state, std::span<const int> joints) const {
        double total = 0;
        for (const int joint : joints) {
            total += models_.clauses.advance(state.clauses, joint).score;
        }
        return search_.clause_weight * total;
    }

    // The future score estimate for a set of slots: the sum of each one's best worth in an option that can still be
    // used. Counting the others too would hide the cost of leaving a slot behind when its best partners are gone.
    double worth_of(std::uint64_t slots) {
        const auto [place, is_new] = futures_.try_emplace(slots, 0);
        if (is_new) {
            std::vector<double> worths(edge_, kNever);
            for (const auto& [own, group] : by_slots_) {
                for (std::uint64_t rest = (own & ~slots) == 0 ? own : 0; rest != 0; rest &= rest - 1) {
                    double& worth = worths[std::countr_zero(rest)];
                    worth = std::max(worth, group.worth);
                }
            }
            for (; slots != 0; slots &= slots - 1) {
                place->second += worths[std::countr_zero(slots)];
            }
        }
        return place->second;
    }

    // The stack's best nodes, at most `beam` of them.
    [[nodiscard]] std::vector<int> survivors(const Stack& stack) const {
        std::vector<int> nodes;
        nodes.reserve(stack.nodes.size());
        for (const auto& [key, node] : stack.nodes) {
            nodes.push_back(node);
        }
        std::ranges::stable_sort(nodes, std::greater{}, [&](int at) { return nodes_[at].score + nodes_[at].future; });
        nodes.resize(std::min(nodes.size(), search_.beam));
        return nodes;
    }

    void expand(int from) {
        const std::uint64_t covered = nodes_[from].covered;
        for (const auto& [slots, group] : by_slots_) {
            if ((slots & covered) == 0) {
                const double future = worth_of(search_.slots & ~(covered | slots));
                const Stack& stack = stacks_[std::popcount(covered | slots)];
                for (const int index : group.options) {
                    if (nodes_[from].score + hopes_[index] + future < stack.floor) {
                        break;
                    }
                    extend(from, index, future);
                }
            }
        }
    }

    void extend(int from, int index, double future) {
        const Option& option = options_[index];
        const Node& before = nodes_[from];
        const bool is_silent = option.words.empty();
        // Options with no words must come first and in slot order, since any other order gives the same sentence.
        if (is_silent && (before.last != edge_ || option.slots < before.covered)) {
            return;
        }
        const std::uint64_t covered = before.covered | option.slots;
        Stack& stack = stacks_[std::popcount(covered)];
        Arc arc{.from = from,
                .option = index,
                .score = option.score + (is_silent ? 0 : search_.order[before.last][option.first])};
        State state = before.state;
        for (const int word : option.words) {
            // Prune before scoring each word, since a word can only lower the score.
            if (before.score + arc.score + future < stack.floor) {
                return;
            }
            arc.score += word_score(state, word);
        }
        arc.score += joints_score(state, option.joints);
        const double score = before.score + arc.score;
        if (score + future < stack.floor) {
            return;
        }
        const int last = is_silent ? before.last : option.last;
        const auto [place, is_new] = stack.nodes.try_emplace({covered, state, last}, static_cast<int>(nodes_.size()));
        if (is_new) {
            nodes_.push_back(
                {.covered = covered, .state = state, .last = last, .score = score, .future = future, .arcs = {}});
            admit(stack, score + future);
        }
        Node& node = nodes_[place->second];
        node.score = std::max(node.score, score);
        node.arcs.push_back(arc);
    }

    // Records a new node's estimate, and raises the pruning threshold once the beam is full.
    void admit(Stack& stack, double estimate) const {
        stack.estimates.push(estimate);
        if (stack.estimates.size() > search_.beam) {
            stack.estimates.pop();
            stack.floor = stack.estimates.top();
        }
    }

    // A* backwards from the final node. Each node's forward score is an exact heuristic, so paths come out best first.
    // A path's priority is what it has lost against the best, and a node's best arc loses exactly 0. So every path that
    // is taken up is finished at once. With sums of scores, rounding would break ties at random and visit them all.
    [[nodiscard]] std::vector<Translation> best_paths() const {
        std::vector<Tail> tails{{.node = static_cast<int>(nodes_.size()) - 1, .option = -1, .next = -1, .score = 0}};
        std::priority_queue<std::pair<double, int>> waiting;
        waiting.emplace(0, 0);
        std::set<std::vector<int>> said;
        std::vector<Translation> found;
        std::size_t paths = 0;
        while (!waiting.empty() && found.size() < search_.wanted && paths < kPathsForEachWanted * search_.wanted) {
            const auto [priority, index] = waiting.top();
            waiting.pop();
            const Tail tail = tails[index];
            for (const Arc& arc : nodes_[tail.node].arcs) {
                const double loss = nodes_[tail.node].score - (nodes_[arc.from].score + arc.score);
                waiting.emplace(priority - loss, tails.size());
                tails.push_back(
                    {.node = arc.from, .option = arc.option, .next = index, .score = arc.score + tail.score});
            }
            if (tail.node != 0) {
                continue;
            }
            ++paths;
            Translation translation{.options = {}, .score = tail.score};
            std::vector<int> words;
            for (int at = index; tails[at].option >= 0; at = tails[at].next) {
                const std::span<const int> own = options_[tails[at].option].words;
                translation.options.push_back(tails[at].option);
                words.insert(words.end(), own.begin(), own.end());
            }
            if (said.insert(std::move(words)).second) {
                found.push_back(std::move(translation));
            }
        }
        return found;
    }

    const Models& models_;
    std::span<const Option> options_;
    const Search& search_;
    // The index in `search_.order` that stands for the start or end of the sentence.
    int edge_;
    std::vector<Stack> stacks_;
    std::vector<Node> nodes_;
    // Each option's score if its first words cost nothing, which is about the most that any context could give it.
    std::vector<double> hopes_;
    std::map<std::uint64_t, Group> by_slots_;
    // The results of `worth_of`.
    std::unordered_map<std::uint64_t, double> futures_;
};

}  // namespace

std::vector<Translation> decode(const Models& models, std::span<const Option> options, const Search& search) {
    return Decoder(models, options, search).run();
}

}  // namespace sentrack::translation
