"""What a header says, in English, French or German.

A role is a field, a part of one after a point, or a hint that the other columns must settle.
"""

import re

from anyascii import anyascii

BIRTH = "birth ?[a-z]*|born|dob|[a-z]*naiss(?:ance)?|nais|ddn|nee?|geburts?[a-z]*|geboren"
TOWN = "city|town|ville|commune|suburb|locality|localite|municipality|place|lieu|ort|stadt|wohnort"
# The first that has a word in the header wins. These are for a header that speaks of a birth.
BIRTH_ROLES = {
    "birth_name": "name|nom|surname|birthname|geburtsname",
    "birth_date.year": "year|yr|annee|an|birthyear|geburtsjahr",
    "birth_date.month": "month|mois|birthmonth|geburtsmonat",
    "birth_date.day": "day|jour",
    "birth_place.postcode": "post ?code|postal|cp|zip",
    "birth_place.department": "departement|department|dept?|dpt",
    "birth_place.country": "country|pays|geburtsland",
    "birth_place.code": "insee|cog|code",
    "birth_place.town": f"{TOWN}|birthplace|lieunaiss[a-z]*|geburtsort|a|in",
    "birth_date": ".*",
}
ROLES = {
    "last_seen": "last (?:seen|contact|login|activity)|derniere? (?:contact|connexion|activite|visite)",
    "aside": "fax|ip|url|link|image|source|file|status|statut"
    "|created|updated|modified|creation|maj|death|deces",
    "email": "e ?mail|mail|courriel|mel",
    "phone": "(?:tele)?phone|tel|telefon|mobile|cell|portable|gsm|handy",
    "code": "ssn|soc(?:ial)? sec[a-z]*|securite sociale|nir|nhs|passe?port|siren|siret|isbn"
    "|ean|upc|gtin|doi|mpn|(?:vat|tax|part|model|serial) ?(?:number|no|id)",
    "postcode": "post ?code|postal|zip(?:code)?|cp|plz|postleitzahl",
    "address.number": "(?:street|house|door) (?:number|no|num)"
    "|(?:numero|num|no|n) (?:de )?(?:voie|rue)|hausnummer",
    "id": "id|uu?id|identifiant|identifier|key|cle|sku|ref|reference|matricule|no|n|nr|num|numero|number",
    "birth_name": "maiden|jeune fille|patronym[a-z]*",
    "full_name": "full ?name|nom complet|nom (?:et )?prenoms?|prenoms? (?:et )?nom",
    "given_names": "(?:first|given|middle|fore|christian|f) ?names?|^first$|^given$|prenoms?|vornamen?",
    "surname": "(?:last|family|sur|l|married) ?name|^last$|nachname"
    "|nom (?:de famille|(?:d )?usage|(?:d )?epouse|marital)",
    "sex": "sex|sexe|gender|genre|geschlecht",
    "coordinates.latitude": "lat|latitude",
    "coordinates.longitude": "lon|lng|long|longitude",
    "coordinates": "coordinates|coordonnees|gps",
    "address": "address|addr|adresse|street|rue|voie|strasse|anschrift",
    "town": TOWN,
    "country": "country|pays|land",
    "state": "state|province|region|county|departement",
    "brand": "brand|manufacturer|maker|marque|fabricant|hersteller|marke",
    "organisation": "company|organi[sz]ation|business|employer|site|societe|entreprise"
    "|raison sociale|denomination|firma",
    "description": "description|details|descriptif|beschreibung",
    "title": "title|titre|libelle|designation|intitule|titel|bezeichnung"
    "|(?:product|item) name|^(?:product|produit)$",
    "authors": "authors?|auteurs?",
    "price": "price|prix|tarif|preis",
    "year": "^(?:year|annee|jahr)$",
    "date": "date|datum",
    "name": "name|nom",
}


def words_in(header: str) -> str:
    """'dateOfBirth' and 'DATE_OF_BIRTH' are both 'date of birth'."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z0-9])", " ", anyascii(header.replace("°", " ")))
    return " ".join(re.findall("[a-z]+|[0-9]+", spaced.lower()))


def role_in_header(header: str) -> str | None:
    words = words_in(header)

    def has(pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", words))

    return next(
        (role for role, pattern in (BIRTH_ROLES if has(BIRTH) else ROLES).items() if has(pattern)), None
    )
