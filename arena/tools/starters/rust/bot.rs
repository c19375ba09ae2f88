// An Écarté bot. Try `arena check` on its folder, and then `arena duel` against builtin:random.
// It reads one JSON request a line, and answers with one of the request's `legal` strings.
// A card is a rank and a suit, such as "KH". eprintln! goes to the bot's log.
use std::io::{stdin, BufRead};

/// The text of a key's value. For nested fields, vendor a JSON crate into a Cargo project.
fn field<'a>(line: &'a str, key: &str) -> &'a str {
    let (_, rest) = line.split_once(&format!("\"{key}\":")).unwrap();
    let ends: &[char] = if rest.starts_with('[') { &[']'] } else { &[',', '}'] };
    rest.split(ends).next().unwrap()
}

/// A field that is a string, null or a list of strings.
fn words<'a>(line: &'a str, key: &str) -> Vec<&'a str> {
    field(line, key).split('"').skip(1).step_by(2).collect()
}

fn rank(card: &&str) -> Option<usize> {
    "789TAJQK".find(&card[..1])
}

fn choose(request: &str) -> &str {
    let trump = words(request, "trump")[0];
    let legal = words(request, "legal");
    let weak = words(request, "hand").iter().filter(|card| card.ends_with(trump)).count() < 2;

    match words(request, "phase")[0] {
        "propose" if weak => "propose",
        "propose" => "stand",
        "respond" if weak => "accept",
        "respond" => "refuse",
        "king" => "declare",
        // The largest discard that keeps trumps and kings. `legal` has the smallest first.
        "discard" => {
            let spare = |cards: &&str| !cards.contains(trump) && !cards.contains('K');
            legal.iter().copied().rfind(spare).unwrap_or(legal[0])
        }
        // Lead the highest card, and answer with the lowest.
        _ if words(request, "lead").is_empty() => legal.into_iter().max_by_key(rank).unwrap(),
        _ => legal.into_iter().min_by_key(rank).unwrap(),
    }
}

fn main() {
    for line in stdin().lock().lines() {
        let line = line.unwrap();
        match words(&line, "type")[0] {
            "hello" => println!(r#"{{"type":"ready"}}"#),
            "act" => println!(r#"{{"id":{},"action":"{}"}}"#, field(&line, "id"), choose(&line)),
            _ => {}
        }
    }
}
