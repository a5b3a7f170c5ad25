"""Why a message went where it did, as /why and `kala route` say it."""

from collections.abc import Iterable, Sequence

from bot.core.route import Why

GREETING = Why("The message is only a greeting or thanks.", "Pesannya hanya salam atau ucapan terima kasih.")
NO_REQUEST = Why(
    "The message asks for nothing outside quotations, code, refusals and reports of past work.",
    "Pesannya tidak meminta apa pun di luar kutipan, kode, penolakan, dan laporan pekerjaan yang sudah selesai.",
)
UNCLEAR = Why(
    "No single persona has a trigger here, and none scores clearly enough.",
    "Tidak ada pemicu yang menunjuk satu persona, dan tidak ada skor yang cukup meyakinkan.",
)


def addresses(names: Sequence[str]) -> Why:
    return Why(f"The message addresses {' and '.join(names)}.", f"Pesannya menyapa {' dan '.join(names)}.")


def replies_to(name: str) -> Why:
    return Why(f"The message replies to {name}.", f"Pesannya membalas {name}.")


def pinned(name: str) -> Why:
    return Why(f"{name} is pinned here with /agent.", f"{name} ditetapkan di sini lewat /agent.")


def chosen(name: str) -> Why:
    return Why(f"You chose {name}.", f"Kamu memilih {name}.")


def corrected(name: str) -> Why:
    return Why(f"This message was corrected to {name} before.", f"Pesan ini pernah dikoreksi ke {name}.")


def rule(phrase: str, stages: Sequence[str]) -> Why:
    return Why(
        f'A rule in SOUL.md sends "{phrase}" to {" then ".join(stages)}.',
        f'Aturan di SOUL.md mengarahkan "{phrase}" ke {" lalu ".join(stages)}.',
    )


def prose_rule(suggested: Sequence[str], named: str) -> Why:
    return Why(
        f"The router suggests {' and '.join(suggested)}, but a prose rule names {named}, so Kala decides.",
        f"Router menyarankan {' dan '.join(suggested)}, tapi ada aturan menyebut {named}, jadi Kala yang memutuskan.",
    )


def trigger(name: str, phrase: str) -> Why:
    return Why(f'{name} has the trigger "{phrase}".', f'{name} punya pemicu "{phrase}".')


def best_fit(name: str, words: Sequence[str], confidence: float) -> Why:
    quoted = ", ".join(f'"{word}"' for word in words)
    return Why(
        f"{name} is the best fit for {quoted} (confidence {confidence:.2f}).",
        f"{name} paling cocok untuk {quoted} (keyakinan {confidence:.2f}).",
    )


def all_of(reasons: Iterable[Why]) -> Why:
    english, indonesian = ([text.removesuffix(".") for text in texts] for texts in zip(*reasons, strict=True))
    return Why(f"{', and '.join(english)}.", f"{', dan '.join(indonesian)}.")


def too_many_clauses(limit: int) -> Why:
    return Why(
        f"The message has more than {limit} clauses, too many for code to share out.",
        f"Pesannya lebih dari {limit} klausa, terlalu banyak untuk dibagi oleh kode.",
    )


def loose_end(name: str, part: str) -> Why:
    return Why(
        f'Part of the message fits {name}, but it is unclear who should take "{part}".',
        f'Sebagian pesannya cocok untuk {name}, tapi tidak jelas siapa yang mengurus "{part}".',
    )


def refers_back(name: str) -> Why:
    return Why(f"The message refers back to {name}'s last reply.", f"Pesannya merujuk ke jawaban terakhir {name}.")


def answers(name: str) -> Why:
    return Why(f"The message answers a question in {name}'s last reply.", f"Pesannya menjawab pertanyaan {name}.")
