"""What a roster's headings and labels mean, in the languages that platforms export."""

import re
from enum import Enum
from functools import lru_cache

from arena.spreadsheets import words

_NAME_PREFIX = "((student|participant|user)s? |legal )?"


class Role(Enum):
    """What a column holds, and its known headings as `normalise` spells them, spaces aside."""

    FULL_NAME = (
        "(full|students?|participant|player|member) names?|name of student"
        "|(first name|name) (and )?(last name|surname)|(last name|surname) (and )?first name"
        "|nom complet|nom (et )?prenom|prenom (et )?nom( de famille)?|nom de l (etudiant|eleve)e?"
        "|vollstandiger name|(nach)?name vorname|vorname (nach)?name|vor und nachname"
        "|nombre completo|nombre (y )?apellidos?|apellidos? (y )?nombre|nome complet[oa]"
        "|nome (e )?(cognome|sobrenome)|cognome (e )?nome|nominativo|volledige naam"
        "|imie i nazwisko|nazwisko i imie|fullstandigt namn|fulde navn|fullt navn|koko nimi"
        "|cele jmeno|teljes nev|фио|полное имя|ονοματεπωνυμο"
    )
    FIRST_NAME = (
        f"{_NAME_PREFIX}(first|given|fore|christian) names?|(name )?first"
        "|prenoms?|vornamen?|rufname|voornaam|roepnaam"
        "|imie|fornamn|fornavn|etunimi|krestni jmeno|keresztnev|prenume|primeiro nome"
        "|nome proprio|nombre de pila|имя|ονομα"
    )
    INFIX = "tussenvoegsels?|voorvoegsels?"  # the Dutch "van der"
    LAST_NAME = (
        f"{_NAME_PREFIX}(last|family|sur) names?|(name )?last"
        "|nom (de famille|d usage|usuel)|nachname|familienname"
        "|apellidos?|primer apellido|apellido (?:1|paterno)|cognoms?|cognome|achternaam|nazwisko"
        "|efternamn|efternavn|etternavn|sukunimi|prijmeni|vezeteknev|sobrenome|apelidos?"
        "|ultimo nome|фамилия|επωνυμο|επιθετο"
    )
    SECOND_LAST_NAME = "segundo apellido|apellido (2|materno)"
    NAME = "names?|noms?|nombres?|nome|naam|namn|navn|nimi|jmeno|nev|nume"
    PERSON = (  # "student" and the like, which may head names or numbers
        "students?|participants?|players?|members?|pupils?|learners?|etudiante?s?|eleves?"
        "|studierender?|teilnehmer(in)?|schuler(in)?|estudiantes?|alumn[oa]s?|studente"
        "|estudantes?|alun[oa]s?|cursist|deelnemer|leerling"
    )
    BOT_NAME = "bot name|(entrant|display)( name)?"
    BOT = "bot"  # which may as well be an assignment
    TEAM = "team( name)?"
    ID = (
        "s?id|(student|(sis |canvas )?user|candidate|matriculation|org defined|id)"
        " (id|number|no|nr|num)"
        "|(numero|no?|num|code|id) (d |de l )?(identification|etudiant)|nip|matricule"
        "|(matrikel|matr|id|studenten|student) (nummer|nr)|numero de (id|identificacao)|dni|nia"
        "|matricula|matricola|codice identificativo|numer (id|indeksu|albumu)|nr (indeksu|albumu)"
        "|id (de|del|do) (estudiante|alumno|aluno)|opiskelijanumero|tunnistenumero"
    )
    LOGIN = (  # an id that can also stand for a name
        "(roster )?identifier|(github )?user name|(sis )?login( id)?|net id|identifiant"
        "|nom d utilisateur|anmeldename|benutzername|kennung|nombre de usuario|usuario"
        "|nome (utente|de usuario|de utilizador)|gebruikersnaam|nazwa uzytkownika"
        "|identificador|identificativo|identificatie|identyfikator"
    )
    EMAIL = (
        "(student |adresse (de )?|(indirizzo|endereco de|adres) )?(e?mail|courriel)( addresse?s?)?"
        "|e?mail adres(se)?|(direccion de )?correo( electronico)?|e post(adresse?)?|sahkoposti"
    )


_TEST_STUDENT = (
    "test ?student|student test|etudiant (de )?test|test etudiant|estudiante de prueba"
    "|(de )?prueba estudiante|studente (di )?(prova|test)|aluno (de )?teste|testcursist"
    "|test ?teilnehmer(in)?|teststudierender|.*previewuser.*"
)
_NO_TEAM = (
    "(no|without|default|not in an?y?|not a member of any) (group|team)s?|unassigned|not assigned"
    "|tb[acd]|pending|alone|solo|individual"
    "|(keine?|ohne)( gruppen?| team)?|standardgruppe|allein"
    "|aucune?|(aucune?|sans|pas de?) (groupe|equipe)s?|groupe par defaut|seule?|a definir"
    "|ningun[oa]|(sin|no hay|sem|nenhum) (grupo|equipo)s?|nessuno|(nessun|senza) gruppo"
    "|geen( groep(en)?| team)?|brak( grupy?)?|(inga|ingen) (grupper|gruppe?)|ei ryhmi?a"
    "|zadn[ae] skupin[ay]|nincs(enek)? csoport(ok)?|fara grupuri|нет групп|καμια ομαδα"
)
_LABELS = (
    "points( possibles?)?|(max|maximum) points|mogliche punkte|punkte|puntos( posibles)?"
    "|punti( possibili)?|pontos( possiveis)?|(mogelijke )?punten|manual posting|muted|read only"
    "|(due )?date|datum|fecha|data|(grand |sub)?totale?s?|totaal|sum|summe|gesamt|anzahl|count"
    "|effectif|razem|(class |overall )?(average|mean|median)|moyenne( generale| de la classe)?"
    "|(gesamt|klassen)?durchschnitt|mittelwert|promedio( general)?|media|gemiddelde"
    "|end( of (list|report|file))?|page|seite|pagina|notes?|source"
    "|(generated|exported|printed|created|downloaded|updated|exporte|genere|erstellt|exportiert)"
)


def normalise(text: str) -> str:
    return " ".join(words(text[:200]))


@lru_cache(maxsize=4096)
def role_of(heading: str) -> Role | None:
    """What a column holds, if its whole heading is a known one. "Bot (4711)" is not."""
    letters = "" if "@" in heading else normalise(heading).replace(" ", "")
    return next((role for role in Role if re.fullmatch(role.value.replace(" ", ""), letters)), None)


def has_value(cell: str) -> bool:
    """Whether it is more than a dash, a word for nothing, or an error such as #N/A or #REF!."""
    return not re.fullmatch(r"(?i)\W*(n/?a|none|null|0+|)\W*|#n/?[a-z]|#\S+[!?]", cell)


def is_email(text: str) -> bool:
    return re.search(r"[^\s@]@[^\W_]", text) is not None


def is_private(name: str) -> bool:
    """Whether it holds an address, or a number that may be an id."""
    return is_email(name) or re.search(r"\d{5}|[,;] ?\d", name) is not None


def is_no_team(team: str) -> bool:
    return re.fullmatch(_NO_TEAM, normalise(team)) is not None


def is_label(name: str) -> bool:
    """Whether it is a title, a total or a platform's own row, where a name would stand."""
    text = normalise(re.sub(r"\(.*\)", "", name[:200]))
    counted = rf"\d+ ({Role.PERSON.value}|rows?|records?|people)\b.*"
    rest = r"\b.*" if re.search(r"[\d:]", name) else ""  # as in "Total: 31"
    is_known = re.fullmatch(f"({_LABELS}){rest}|{counted}|{_TEST_STUDENT}", text)
    return bool(is_known) or name.startswith("# ") or name.endswith(":")
