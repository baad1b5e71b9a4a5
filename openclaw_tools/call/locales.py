"""Countries and languages as models write them, turned into ISO codes."""

import re

from openclaw_tools.call.arguments import ANY

_LISTING = """
    AF afghanistan, AL albania, DZ algeria, AD andorra, AO angola, AR argentina, AM armenia,
    AU australia, AT austria, AZ azerbaijan, BS bahamas, BH bahrain, BD bangladesh, BB barbados,
    BY belarus, BE belgium, BZ belize, BJ benin, BT bhutan, BO bolivia, BA bosnia and herzegovina,
    BW botswana, BR brazil, BN brunei, BG bulgaria, BF burkina faso, BI burundi, KH cambodia,
    CM cameroon, CA canada, CV cape verde, CF central african republic, TD chad, CL chile, CN china,
    CO colombia, KM comoros, CG congo, CR costa rica, HR croatia, CU cuba, CY cyprus, CZ czech republic,
    DK denmark, DJ djibouti, DO dominican republic, EC ecuador, EG egypt, SV el salvador,
    GQ equatorial guinea, ER eritrea, EE estonia, ET ethiopia, FJ fiji, FI finland, FR france, GA gabon,
    GM gambia, GE georgia, DE germany, GH ghana, GR greece, GT guatemala, GN guinea, HT haiti,
    HN honduras, HU hungary, IS iceland, IN india, ID indonesia, IR iran, IQ iraq, IE ireland,
    IL israel, IT italy, JM jamaica, JP japan, JO jordan, KZ kazakhstan, KE kenya, KW kuwait,
    KG kyrgyzstan, LV latvia, LB lebanon, LS lesotho, LR liberia, LY libya, LI liechtenstein,
    LT lithuania, LU luxembourg, MG madagascar, MW malawi, MY malaysia, MV maldives, ML mali, MT malta,
    MR mauritania, MU mauritius, MX mexico, MD moldova, MC monaco, MN mongolia, ME montenegro,
    MA morocco, MZ mozambique, MM myanmar, NA namibia, NP nepal, NL netherlands, NZ new zealand,
    NI nicaragua, NE niger, NG nigeria, KP north korea, MK north macedonia, NO norway, OM oman,
    PK pakistan, PA panama, PG papua new guinea, PY paraguay, PE peru, PH philippines, PL poland,
    PT portugal, QA qatar, RO romania, RU russia, RW rwanda, SA saudi arabia, SN senegal, RS serbia,
    SG singapore, SK slovakia, SI slovenia, SO somalia, ZA south africa, KR south korea, SS south sudan,
    ES spain, LK sri lanka, SD sudan, SE sweden, CH switzerland, SY syria, TW taiwan, TJ tajikistan,
    TZ tanzania, TH thailand, TG togo, TT trinidad and tobago, TN tunisia, TR turkey, TM turkmenistan,
    UG uganda, UA ukraine, AE united arab emirates, GB united kingdom, US united states, UY uruguay,
    UZ uzbekistan, VE venezuela, VN vietnam, YE yemen, ZM zambia, ZW zimbabwe
"""

COUNTRY_NAMES = dict(entry.split(maxsplit=1) for entry in _LISTING.strip().split(","))

WORLDWIDE = "ALL"

_COUNTRIES = {name: code for code, name in COUNTRY_NAMES.items()} | {
    "all": WORLDWIDE,
    "global": WORLDWIDE,
    "worldwide": WORLDWIDE,
    "czechia": "CZ",
    "great britain": "GB",
    "hong kong": "HK",
    "türkiye": "TR",
    "uae": "AE",
    "uk": "GB",
    "united states of america": "US",
    "usa": "US",
}
_LANGUAGES = dict(
    pair.split("=")
    for pair in """
    arabic=ar bengali=bn bulgarian=bg catalan=ca chinese=zh croatian=hr czech=cs danish=da dutch=nl
    english=en estonian=et finnish=fi french=fr german=de greek=el hebrew=he hindi=hi hungarian=hu
    icelandic=is indonesian=id italian=it japanese=ja korean=ko latvian=lv lithuanian=lt malay=ms
    mandarin=zh norwegian=no persian=fa polish=pl portuguese=pt romanian=ro russian=ru serbian=sr
    slovak=sk slovenian=sl spanish=es swahili=sw swedish=sv tamil=ta thai=th turkish=tr ukrainian=uk
    urdu=ur vietnamese=vi deutsch=de español=es français=fr italiano=it português=pt
    """.split()
)
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{2,4}){0,2}")


def read_country(value: str) -> str | None:
    name = value.lower().replace(".", "").removeprefix("the ")
    if name == ANY:
        return None
    if name not in _COUNTRIES and not re.fullmatch("[a-z]{2}", name):
        raise ValueError("a two-letter ISO code such as DE")
    return _COUNTRIES.get(name, name.upper())


def read_language(value: str) -> str | None:
    tag = value.lower().replace("_", "-")
    if tag in (ANY, "all", "auto"):
        return None
    if tag not in _LANGUAGES and not _LANGUAGE_TAG.fullmatch(tag):
        raise ValueError("an ISO code such as de or pt-BR")
    return _LANGUAGES.get(tag, tag)
