// An Écarté bot. Try `arena check` on its folder, and then `arena duel` against builtin:random.
// It reads one JSON request a line, and answers with one of the request's `legal` strings.
// A card is a rank and a suit, such as "KH". std::cerr goes to the bot's log.
#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

using std::string;
using Words = std::vector<string>;

// The text from a key's value onwards. For nested fields, add a JSON library to this folder.
string field(const string& line, const string& key) {
    return line.substr(line.find('"' + key + "\":") + key.size() + 3);
}

// A field that is a string, null or a list of strings.
Words words(const string& line, const string& key) {
    string text = field(line, key);
    text.resize(text.find_first_of(text[0] == '[' ? "]" : ",}"));
    Words found;
    for (size_t open, close = -1; (open = text.find('"', close + 1)) != string::npos;) {
        close = text.find('"', open + 1);
        found.push_back(text.substr(open + 1, close - open - 1));
    }
    return found;
}

bool lower(const string& a, const string& b) {
    const string ranks = "789TAJQK";
    return ranks.find(a[0]) < ranks.find(b[0]);
}

string choose(const string& request) {
    const string phase = words(request, "phase")[0];
    const char trump = words(request, "trump")[0][0];
    const Words legal = words(request, "legal");
    int trumps = 0;
    for (const string& card : words(request, "hand")) trumps += card[1] == trump;

    if (phase == "propose") return trumps < 2 ? "propose" : "stand";
    if (phase == "respond") return trumps < 2 ? "accept" : "refuse";
    if (phase == "king") return "declare";
    if (phase == "discard") {
        // The largest discard that keeps trumps and kings. `legal` has the smallest first.
        string best = legal[0];
        for (const string& cards : legal)
            if (cards.find_first_of(string{trump, 'K'}) == string::npos) best = cards;
        return best;
    }
    // Lead the highest card, and answer with the lowest.
    const auto [lowest, highest] = std::minmax_element(legal.begin(), legal.end(), lower);
    return words(request, "lead").empty() ? *highest : *lowest;
}

int main() {
    for (string line; std::getline(std::cin, line);) {
        const string type = words(line, "type")[0];
        // std::endl flushes, so that the arena hears the reply at once.
        if (type == "hello") std::cout << R"({"type":"ready"})" << std::endl;
        if (type == "act")
            std::cout << R"({"id":)" << std::stoll(field(line, "id")) << R"(,"action":")"
                      << choose(line) << "\"}" << std::endl;
    }
}
