"""Why work ended early, and what to do about it, in the reader's language."""

from bot.core.chat import Asker
from bot.core.halt import Halt, Reason
from bot.core.markup import code
from bot.core.text import shorten

_WORDS: dict[Reason, tuple[str, str]] = {
    "stopped": ("Stopped.", "Dihentikan."),
    "time": (
        "The time limit ran out. Raise `task_seconds` in SOUL.md, or ask for less at once.",
        "Batas waktu habis. Naikkan `task_seconds` di SOUL.md, atau pecah permintaannya.",
    ),
    "task_budget": (
        "This task's token budget is spent. Raise `task_tokens` in SOUL.md to allow more.",
        "Anggaran token tugas ini habis. Naikkan `task_tokens` di SOUL.md untuk menambahnya.",
    ),
    "tree_budget": (
        "This run's token budget is spent. Raise `run_tokens` in SOUL.md to allow more.",
        "Anggaran token pekerjaan ini habis. Naikkan `run_tokens` di SOUL.md untuk menambahnya.",
    ),
    "day_budget": (
        "Today's budget limit is reached. Try again tomorrow, or have the daily limit raised in SOUL.md.",
        "Batas anggaran hari ini tercapai. Coba lagi besok, atau naikkan batas harian di SOUL.md.",
    ),
    "looping": (
        "The model went in circles, so I stopped it. Try putting the request another way.",
        "Model berputar-putar, jadi kuhentikan. Coba ubah kalimat permintaannya.",
    ),
    "crashed": (
        "Kala went down each time that she worked on this, so it is set aside.",
        "Kala mati setiap kali mengerjakan ini, jadi pesan ini disisihkan.",
    ),
    "error": ("That didn't work.", "Itu tidak berhasil."),
    "key": (
        "The model's provider refused the API key. Check `KALA_MODEL_API_KEY` in `.env`, then restart Kala.",
        "Penyedia model menolak API key. Periksa `KALA_MODEL_API_KEY` di `.env`, lalu mulai ulang Kala.",
    ),
    "credit": (
        "The model's account is out of credit. Top it up, or choose another model with /model.",
        "Saldo akun model habis. Isi ulang, atau pilih model lain dengan /model.",
    ),
    "rate": (
        "The model's rate limit was reached. Wait a minute and try again.",
        "Batas laju (rate limit) model tercapai. Tunggu sebentar, lalu coba lagi.",
    ),
    "timeout": (
        "The model timed out. Try again, or raise `KALA_MODEL_TIMEOUT`.",
        "Model tidak menjawab tepat waktu (timeout). Coba lagi, atau naikkan `KALA_MODEL_TIMEOUT`.",
    ),
    "stream": ("The model's reply broke off. Try again.", "Jawaban model terputus. Coba lagi."),
    "empty": ("The model sent an empty reply. Try again.", "Model mengirim jawaban kosong. Coba lagi."),
    "context": (
        "This is too long for the model. Send less at once, or start afresh with /new.",
        "Ini terlalu panjang untuk model. Kirim lebih sedikit, atau mulai lagi dengan /new.",
    ),
    "vision": (
        "This model can't see images. The picture is saved in Inbox; choose a model with vision with /model.",
        "Model ini tidak bisa melihat gambar. Gambarnya tersimpan di Inbox; pilih model vision dengan /model.",
    ),
    "unavailable": (
        "The model can't be reached. Try again; if it goes on, run `kala doctor`.",
        "Model tidak bisa dihubungi. Coba lagi; kalau berlanjut, jalankan `kala doctor`.",
    ),
    "request": (
        "The request was refused. Check the model's name, and that its address ends in `/v1`, or run `kala doctor`.",
        "Permintaan ditolak. Periksa nama model dan akhiran `/v1` alamatnya, atau jalankan `kala doctor`.",
    ),
}
_FOR_GUESTS: dict[Reason, tuple[str, str]] = {
    **dict.fromkeys(
        ("key", "credit", "unavailable", "request"),
        (
            "The model is not working. Try again, or tell the owner.",
            "Model bermasalah. Coba lagi, atau kabari pemilik.",
        ),
    ),
    "day_budget": (
        "Today's budget limit is reached. Try again tomorrow, or ask the owner.",
        "Batas anggaran hari ini tercapai. Coba lagi besok, atau hubungi pemilik.",
    ),
}


def explain(halt: Halt, asker: Asker) -> str:
    """Markdown. Details can tell of the machine, so only the owner gets them."""
    detail = f"\n{code(shorten(halt.detail, 400))}" if halt.detail and asker.trusted else ""
    words = (_WORDS if asker.owner else _WORDS | _FOR_GUESTS)[halt.reason]
    return f"{'⏹' if halt.reason == 'stopped' else '⚠️'} {asker.say(*words)}{detail}"


def in_english(halt: Halt) -> str:
    """For a model."""
    return f"{_WORDS[halt.reason][0]} {halt.detail}".strip()
