"""A few clients, clean and as other systems and spreadsheets write them."""

import unicodedata
from datetime import date
from itertools import zip_longest

from jobs import CLIENT_COLUMNS, death

COLUMNS = (*CLIENT_COLUMNS[1:], "code", "postcode", "nir")
CLIENTS = {
    "hélène": "Lefèvre-Noël;Brismandier;Hélène;F;17/02/1931;Bourg-en-Bresse;01;France;;",
    "françois": "Quesnoval;;François;M;04/03/1924;Saint-Étienne;42;France;;",
    "joão": "Gonçalvez;;João;M;25/11/1940;Porto;;Espagne;;",
    "ann": "Whitlowe;;Ann;F;09/10/1952;Leeds;;Royaume-Uni;;",
    "by code": "Pradouille;;Louis;M;30/09/1929;;;;07338;",
    "by postcode": "Tarvouzel;;Odette;F;22/08/1940;;;;;06400",
    "sparse": "Kerboulez;;Ombeline;;;;;;;",
    "no given name": "Grandissol;;;F;19/07/1933;Dijon;21;;;",
    "son": "Quesnoval;;François;M;03/04/1955;Saint-Étienne;42;France;;",
    "null": "Null;;Omar;M;17/01/1950;Brest;29;;;",
}
DEATHS = {
    "1": ("LEFEVRE-NOEL*HELENE/", 2, "19310217", "01053", "BOURG-EN-BRESSE"),
    "2": ("QUESNOVAL*FRANCOIS/", 1, "19240304", "42218", "SAINT-ETIENNE"),
    "3": ("GONCALVEZ*JOAO/", 1, "19401125", "99134", "PORTO", "ESPAGNE"),
    "4": ("WHITLOWE*ANN/", 2, "19521009", "99132", "LEEDS", "ROYAUME-UNI"),
    "5": ("PRADOUILLE*LOUIS/", 1, "19290930", "07338", "VERNOUX-EN-VIVARAIS"),
    "6": ("TARVOUZEL*ODETTE/", 2, "19400822", "06029", "CANNES"),
    "7": ("KERBOULEZ*OMBELINE/", 2, "19350607", "29019", "BREST"),
    "8": ("GRANDISSOL*YVETTE/", 2, "19330719", "21231", "DIJON"),
    "9": ("NULL*OMAR/", 1, "19500117", "29019", "BREST"),
    "10": ("COLOMBANEL*ANGE/", 1, "19360521", "2A004", "AJACCIO"),
    "11": ("ZAMIROLLE*CLAUDE/", 1, "19441103", "97105", "BASSE-TERRE"),
    "12": ("VORLANEC*MICHEL MARIE/", 1, "19380412", "29019", "BREST"),
    "13": ("ZELKOUMI*AHMED/", 1, "19350611", "93352", "BONE", "ALGERIE"),
}


def register():
    return [death(*person, place="01004", act=act) for act, person in DEATHS.items()]


def client(text, **others):
    return dict(zip_longest(COLUMNS, text.split(";"), fillvalue="")) | others


def each(change, *columns):
    return lambda row: row | {column: change(row[column]) for column in columns or COLUMNS}


def dates(write):
    return each(lambda text: text and write(date(*map(int, reversed(text.split("/"))))), "birth_date")


def spelt(column, **spellings):
    return each(lambda text: spellings.get(text.replace("-", "_"), text), column)


def missing(word, *columns):
    return each(lambda text: text or word, *columns)


CODES = ("department", "code", "postcode")
NO_NAME = ("N/A", "#N/A", "-", "?", "Inconnu(e)", "non renseigné", "Non communiqué", "unknown")
MAYBE_A_NAME = ("NULL", "NA", "NaN", "None", "néant", "(vide)", "n.d.", "NC", "\\N")
SEXES = ("1 2", "1,0 2,0", "H F", "Masculin Féminin", "male female", "M. Mme", "Masc. Fém.")
SPELLINGS = {
    "decomposed": each(lambda text: unicodedata.normalize("NFD", text)),
    "capitals": each(str.upper),
    "lower case": each(str.lower),
    "odd spaces": each(lambda text: "\xa0" + text.replace("-", "\xa0") + " "),
    "month first": dates("{:%m/%d/%Y}".format),
    "serial": dates(lambda day: (day - date(1899, 12, 30)).days),
    "compact, no zero": dates(lambda day: int(f"{day:%d%m%Y}")),
    "no zeros": each(lambda text: text.lstrip("0"), *CODES),
    "floats": each(lambda text: text and f"{int(text)}.0", *CODES),
    "French floats": each(lambda text: text and f"{int(text)},0", *CODES),
    **{f"missing {word}": missing(word) for word in NO_NAME},
    **{f"missing {word}": missing(word, *COLUMNS[3:]) for word in MAYBE_A_NAME},
    "NULL in every column": missing("NULL"),
    **{f"sex {pair}": spelt("sex", M=pair.split()[0], F=pair.split()[1]) for pair in SEXES},
    "English countries": spelt("country", Espagne="Spain", Royaume_Uni="United Kingdom"),
    "country codes": spelt("country", France="FR", Espagne="ESP", Royaume_Uni="U.K."),
    "INSEE's countries": spelt("country", France="99100", Espagne="99134", Royaume_Uni="99132"),
    "everyday countries": spelt("country", France="France métropolitaine", Royaume_Uni="Great Britain"),
}


def keyed(number):
    return f"{number}{97 - int(number.replace('2A', '19')) % 97:02}"


MICHEL = "1380429019123"
# A surname and given names; then the rest of a row, its social security number, and what they amount to.
NIRS = {
    "13 digits": ("Vorlanec;;Michel", "", MICHEL, "M;00/04/38;;;;29019"),
    "spaced": ("Vorlanec;;Michel", "N/A;inconnue;;29", "1 38 04 29 019 123 / 71", "M;00/04/38;;;;29019"),
    "only blanks": ("Vorlanec;;Michel", ";19380412", MICHEL, "M;19380412;;;;29019"),
    "a year": ("Vorlanec;;Michel", ";1938", MICHEL, "M;1938;;;;29019"),
    "unknown month": ("Vorlanec;;Michel", "", "1382029019123", "M;00/00/38;;;;29019"),
    "Corsica": ("Colombanel;;Ange", "", keyed("136052A004001").lower(), "M;00/05/36;;;;2A004"),
    "overseas": ("Zamirolle;;Claude", "", keyed("1441197105042"), "M;00/11/44;;;;97105"),
    "abroad": ("Whitlowe;;Ann", "", keyed("2521099132007"), "F;00/10/52;;;Royaume-Uni"),
    "French Algeria": ("Zelkoumi;;Ahmed", "", keyed("1350693301044"), "M;00/06/35;;;Algérie"),
}
# The rest of a Michel Vorlanec's row, and a number that must add nothing to it.
IGNORED_NIRS = {
    "wrong key": (";;Brest", MICHEL + "01"),
    "rounded": (";;Brest", "1,38043E+14"),
    "rounded, in full": (";;Brest", "1380429019000"),
    "widow": ("Mme;;Brest", MICHEL),
    "son born later": (";1965", MICHEL),
    "son born elsewhere": (";;Quimper", MICHEL),
    "son born in another department": (";;;75", MICHEL),
    "son born abroad": (";;;;Maroc", MICHEL),
    "unreadable date": (";1965-02-31", MICHEL),
}
