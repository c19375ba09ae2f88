// An Écarté bot. Try `arena check` on its folder, and then `arena duel` against builtin:random.
// It reads one JSON request a line, and answers with one of the request's `legal` strings.
// A card is a rank and a suit, such as "KH". System.err goes to the bot's log.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

public class Bot {
    static final Comparator<String> BY_RANK =
            Comparator.comparingInt(card -> "789TAJQK".indexOf(card.charAt(0)));

    // The text of a key's value. For nested fields, add a JSON library to this folder.
    static String field(String line, String key) {
        String rest = line.substring(line.indexOf('"' + key + "\":") + key.length() + 3);
        return rest.split(rest.startsWith("[") ? "]" : "[,}]", 2)[0];
    }

    // A field that is a string, null or a list of strings.
    static List<String> words(String line, String key) {
        String[] pieces = field(line, key).split("\"");
        List<String> found = new ArrayList<>();
        for (int quoted = 1; quoted < pieces.length; quoted += 2) found.add(pieces[quoted]);
        return found;
    }

    static String choose(String request) {
        String trump = words(request, "trump").get(0);
        List<String> legal = words(request, "legal");
        int trumps = 0;
        for (String card : words(request, "hand")) if (card.endsWith(trump)) trumps++;

        switch (words(request, "phase").get(0)) {
            case "propose":
                return trumps < 2 ? "propose" : "stand";
            case "respond":
                return trumps < 2 ? "accept" : "refuse";
            case "king":
                return "declare";
            case "discard":
                // The largest discard that keeps trumps and kings. `legal` has the smallest first.
                String best = legal.get(0);
                for (String cards : legal)
                    if (!cards.contains(trump) && !cards.contains("K")) best = cards;
                return best;
            default:
                // Lead the highest card, and answer with the lowest.
                boolean leading = words(request, "lead").isEmpty();
                return leading ? Collections.max(legal, BY_RANK) : Collections.min(legal, BY_RANK);
        }
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String type = words(line, "type").get(0);
            if (type.equals("hello")) System.out.println("{\"type\":\"ready\"}");
            if (type.equals("act"))
                System.out.println(
                        "{\"id\":" + field(line, "id") + ",\"action\":\"" + choose(line) + "\"}");
        }
    }
}
