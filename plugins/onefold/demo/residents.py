"""Invent households in American towns. Common names recur, and rare ones keep coming."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from onefold.demo.chance import Chance, words

# Each with its nicknames and other spellings.
MEN = """James/Jim/Jimmy Michael/Mike John/Jack/Jon Robert/Bob/Rob David/Dave William/Bill/Will Richard/Rick
    Joseph/Joe Thomas/Tom Christopher/Chris Charles/Chuck Daniel/Dan Matthew/Matt Anthony/Tony Mark/Marc
    Donald/Don Steven/Steve/Stephen Andrew/Andy Paul Joshua/Josh Kenneth/Ken Kevin Brian/Bryan Timothy/Tim
    Ronald/Ron George Jason Edward/Ed/Ted Jeffrey/Jeff Ryan Jacob/Jake Nicholas/Nick Gary Eric/Erik José/Pepe
    Jonathan/Jon Lawrence/Larry Justin Scott Brandon Benjamin/Ben Samuel/Sam Gregory/Greg Alexander/Alex Juan
    Patrick/Pat Frank Raymond/Ray Dennis Gerald/Jerry Tyler Aaron Adam Nathan/Nate Henry/Hank Zachary/Zach
    Douglas/Doug Peter/Pete Kyle Carlos Luis Ethan Jeremy Walter/Walt Keith Sean/Shawn Wei
    Mohammed/Muhammad"""
WOMEN = """Mary Patricia/Pat/Trish Jennifer/Jen/Jenny Linda Elizabeth/Liz/Beth Barbara/Barb Susan/Sue María
    Jessica/Jess Karen Sarah/Sara Lisa Nancy Sandra/Sandy Ashley Emily Kimberly/Kim Margaret/Peggy/Maggie
    Donna Michelle Carol Amanda/Mandy Melissa Deborah/Debbie/Debra Stephanie/Steph Rebecca/Becky Sharon Laura
    Cynthia/Cindy Amy Kathleen/Kathy Angela/Angie Dorothy/Dot Emma Brenda Nicole/Nikki Pamela/Pam Samantha/Sam
    Anna/Ann Katherine/Kate/Catherine Christine/Chris Rachel Carolyn Janet/Jan Olivia Heather Helen Diane
    Julie Victoria/Vicky Joyce Lauren Kelly Christina/Tina Ruth Joan Virginia/Ginny Judith/Judy Hannah Andrea
    Megan/Meg Cheryl Jacqueline/Jackie Teresa/Theresa Abigail/Abby Sophia/Sofia Renée Priya Mei Fatima"""
SPELLINGS = {
    sex: [tuple(name.split("/")) for name in names.split()] for sex, names in (("M", MEN), ("F", WOMEN))
}
SURNAMES = """Smith Johnson Williams Brown Jones García Miller Davis Rodríguez Martínez Hernández López Wilson
    González Anderson Thomas Taylor Moore Jackson Martin Lee Pérez Thompson White Harris Sánchez Clark Ramírez
    Lewis Robinson Walker Young Allen King Wright Scott Torres Nguyen Hill Flores Green Adams Nelson Baker
    Hall Rivera Campbell Mitchell Carter Roberts Phillips Evans Turner Díaz Parker Cruz Edwards Collins Reyes
    Stewart Morris Murphy Cook Rogers Morgan Peterson Cooper Reed Bailey Bell Kelly Howard Kim Cox Ward Patel
    Watson Brooks Wood James Bennett Gray Hughes Price Myers Long Foster Chen O'Brien McDonald Wang
    O'Connor"""
STARTS = """Har Wal Bar Mar Hol Car Ben Kin Whit Ash Brad Cald Dun Fair Gold Hen Lang Mor Nor Pen Rad Stan
    Thorn Wes Al Beck Black Brock Cor Dal El Fitz Gar Hal Kel Kow Lind Mac Mel Nov Os Pet Quin Ros San Schu
    Sil Tal Um Van Vas Wein Yar Zim Ab Bur Cas Dom Esp Fer Grin Hutch Iv Jan Kra Lom Muk Nak Ok Pag Rich Sw
    Tru"""
MIDDLES = "_ _ _ _ _ er en in a el o i ing an ar es ol et al is om ur ad ick ov em ul ash ez ud ib og ak"
ENDS = """son ton man ley er ford berg well ski field wood ner by land ham sen ez ini ett ard stein ov ella
    ridge worth ic ado ak ian oto more ney dale mann berry ino ell ows quist ova ado wick elli ura ot ey"""
RARE_SURNAME = [pieces.split() for pieces in (STARTS, MIDDLES, ENDS)]
RARE_GIVEN_NAME = [
    words("Ja Ka Ma Da Sha Ta A Le Ro Ke De Bri Ni Za Lu E Tre Yo Ha Vi Sa Io Gia Fe Co"),
    words("l n r m d v sh k s y nd t z br ll"),
]
GIVEN_ENDS = {
    "M": words("on en o an el us ir ick eo ius"),
    "F": words("a ia ie elle ina yn isha ette i ara"),
}
TOWN = [
    STARTS.split(),
    words("_ _ _ ing en er a"),
    words("ton ville field burg wood ford port dale mont view"),
]
STREETS = """Main Oak Park Maple Pine Cedar Washington Elm Lake Hill 2nd 1st 3rd 4th Walnut Church Lincoln
    Ridge Sunset Jackson River Willow Mill Spring Highland 5th Jefferson Center Forest Meadow Chestnut
    Franklin"""
STREET_KINDS = {
    "Street": "St", "Avenue": "Ave", "Drive": "Dr", "Road": "Rd", "Lane": "Ln", "Court": "Ct",
    "Boulevard": "Blvd", "Place": "Pl", "Way": "Way",
}  # fmt: skip
DOMAINS = ("example.com", "example.net", "example.org", "mail.example", "post.example", "inbox.example")
EARLIEST_BIRTH, YEAR = date(1935, 1, 1), 365
RESIDENTS_A_POSTCODE = 150


@dataclass(frozen=True)
class Home:
    number: str
    street: str
    kind: str
    flat: str
    postcode: str
    town: str
    phone: str


@dataclass(frozen=True)
class Resident:
    spellings: tuple[str, ...]  # of the given name, the official one first
    initial: str
    surname: str
    sex: str
    born: date
    home: Home
    email: str
    mobile: str


class Region:
    def __init__(self, chance: Chance, size: int) -> None:
        self.chance, self.surnames, self.streets = chance, SURNAMES.split(), STREETS.split()
        count = min(10 + size // RESIDENTS_A_POSTCODE, 40_000)
        towns = [(chance.word(TOWN), chance.randrange(201, 990)) for _ in range(count // 2)]
        codes = chance.sample(range(1_000, 99_900), count)
        self.districts = [(f"{code:05}", *chance.skewed(towns, 2.5)) for code in codes]

    def household(self) -> list[Resident]:
        """One person or a couple, at times with grown children. Some are twins, or named after the father."""
        chance = self.chance
        born = EARLIEST_BIRTH + timedelta(chance.randrange(68 * YEAR))
        head = self.resident(self.surname(), chance.choice("MF"), born, self.home())
        members = [head]
        if chance.sometimes(0.3):
            surname = head.surname if chance.sometimes(0.75) else self.surname()
            sex = "MF".replace(head.sex, "") if chance.sometimes(0.95) else head.sex
            partner = self.resident(surname, sex, born + timedelta(int(chance.gauss(0, 4 * YEAR))), head.home)
            members.append(replace(partner, email=head.email) if chance.sometimes(0.08) else partner)
        if born.year < 1972 and chance.sometimes(0.2):
            born += timedelta(chance.randrange(20 * YEAR, 30 * YEAR))
            for _ in range(chance.randint(1, 3)):
                home = head.home if chance.sometimes(0.6) else self.home()
                child = self.resident(head.surname, chance.choice("MF"), born, home)
                if child.sex == head.sex == "M" and chance.sometimes(0.15):
                    child = self.resident(head.surname, "M", born, home, head.spellings)
                if all(child.spellings != other.spellings for other in members[1:]):
                    members.append(child)
                born += timedelta(0 if chance.sometimes(0.05) else chance.randrange(YEAR, 4 * YEAR))
        return members

    def resident(
        self, surname: str, sex: str, born: date, home: Home, spellings: tuple[str, ...] = ()
    ) -> Resident:
        chance = self.chance
        if not spellings:
            is_rare = chance.sometimes(0.3)
            spellings = (
                (chance.word([*RARE_GIVEN_NAME, GIVEN_ENDS[sex]]),)
                if is_rare
                else chance.skewed(SPELLINGS[sex])
            )
        initial, email = chance.skewed("AMJLERDSCKTPBWGN"), self.email(spellings, surname, born)
        return Resident(spellings, initial, surname, sex, born, home, email, self.phone(home.phone[:3]))

    def surname(self) -> str:
        chance = self.chance
        return chance.skewed(self.surnames) if chance.sometimes(0.17) else chance.word(RARE_SURNAME)

    def home(self) -> Home:
        chance = self.chance
        postcode, town, area_code = chance.skewed(self.districts)
        street = chance.skewed(self.streets) if chance.sometimes(0.35) else self.surname()
        if chance.sometimes(0.15):
            street = f"{chance.choice(('North', 'South', 'East', 'West'))} {street}"
        flat = f"{chance.randint(1, 24)}{chance.skewed(('', '', 'A', 'B', 'C'))}"
        number, kind = str(int(10 ** chance.uniform(0.5, 4.1))), chance.skewed(list(STREET_KINDS))
        return Home(
            number, street, kind, chance.blanked(flat, 0.78), postcode, town, self.phone(str(area_code))
        )

    def phone(self, area_code: str) -> str:
        return f"{area_code}{self.chance.randrange(2_000_000, 10_000_000)}"

    def email(self, spellings: tuple[str, ...], surname: str, born: date) -> str:
        chance = self.chance
        given = chance.choice(spellings)
        name = chance.skewed((f"{given}.{surname}", given[0] + surname, given + surname, given + surname[0]))
        number = chance.choice(("", born.year % 100, born.year, chance.randrange(1000)))
        return f"{name}{number}@{chance.skewed(DOMAINS)}".lower().replace("'", "")
