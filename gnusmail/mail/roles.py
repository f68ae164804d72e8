"""What each folder counts as: by the server's attributes first, then by its usual name."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from gnusmail.core.mailbox import INBOX, Folder, Role
from gnusmail.mail.provider_folders import provider_roles

# RFC 6154, RFC 8457, RFC 5258, the names in Gmail's older XLIST, and Fastmail's.
_ATTRIBUTES = {
    r"\trash": Role.TRASH,
    r"\junk": Role.JUNK,
    r"\spam": Role.JUNK,
    r"\noselect": Role.CONTAINER,
    r"\nonexistent": Role.CONTAINER,
    r"\sent": Role.SENT,
    r"\drafts": Role.DRAFTS,
    r"\all": Role.VIEW,
    r"\allmail": Role.VIEW,
    r"\flagged": Role.VIEW,
    r"\starred": Role.VIEW,
    r"\important": Role.VIEW,
    r"\snoozed": Role.VIEW,
    r"\scheduled": Role.VIEW,
    r"\memos": Role.NOT_MAIL,
    r"\archive": Role.ARCHIVE,
}

_USUAL_NAMES = {
    Role.SENT: """sent, sent items, sent mail, sent messages, outbox, unsent messages, gesendet,
        gesendete elemente, gesendete objekte, gesendete nachrichten, postausgang, envoyés, éléments envoyés,
        messages envoyés, boîte d'envoi, enviados, enviadas, elementos enviados, mensajes enviados,
        itens enviados, e mails enviados, bandeja de salida, caixa de saída, inviata, inviati, posta inviata,
        posta in uscita, verzonden, verzonden items, verzonden berichten, postvak uit, skickat, skickade,
        sendt, sendt post, sendte elementer, lähetetyt, wysłane, elementy wysłane, odeslané, odeslaná pošta,
        gönderilenler, gönderilmiş öğeler, отправленные, исходящие, надіслані, 已发送, 已发送邮件, 已发邮件,
        发件箱, 寄件備份, 送信済み, 送信済みアイテム, 送信済みメール, 送信済みトレイ,
        보낸 편지함, 보낸편지함""",
    Role.DRAFTS: """drafts, draft, templates, entwürfe, entwurf, vorlagen, brouillons, borradores, rascunhos,
        bozze, concepten, utkast, kladder, luonnokset, robocze, wersje robocze, kopie robocze, koncepty,
        taslaklar, черновики, чернетки, 草稿, 草稿箱, 下書き, 임시 보관함, 임시보관함""",
    Role.JUNK: """junk, spam, junk mail, junk email, junk e mail, bulk, bulk mail, spamverdacht, indésirables,
        courrier indésirable, pourriel, correo no deseado, no deseado, lixo eletrônico, lixo eletrónico,
        posta indesiderata, indesiderata, ongewenste e mail, ongewenst, skräppost, søppelpost, uønsket post,
        roskaposti, wiadomości śmieci, nevyžádaná pošta, gereksiz, спам, нежелательная почта, 垃圾邮件,
        垃圾郵件, 垃圾箱, 迷惑メール, 스팸, 스팸함, 정크 메일""",
    Role.TRASH: """trash, bin, deleted, deleted items, deleted messages, wastebasket, papierkorb, gelöscht,
        gelöschte elemente, gelöschte objekte, corbeille, éléments supprimés, papelera, elementos eliminados,
        lixeira, lixo, itens excluídos, itens eliminados, cestino, posta eliminata, prullenbak, prullenmand,
        verwijderde items, papperskorg, papperskorgen, borttaget, papirkurv, slettet post, roskakori, kosz,
        elementy usunięte, koš, odstraněná pošta, çöp kutusu, silinmiş öğeler, корзина, удаленные, удалённые,
        кошик, 已删除, 已删除邮件, 废纸篓, 垃圾桶, 刪除的郵件, ゴミ箱, ごみ箱, 削除済みアイテム, 휴지통,
        지운 편지함""",
    Role.ARCHIVE: """archive, archives, archived, archiv, archivo, archivos, archivados, arquivo,
        arquivo morto, arquivados, archivio, archief, arkiv, arkisto, archiwum, arşiv, архив, архів, 归档,
        存档, 封存, アーカイブ, 보관, 보관함""",
    Role.VIEW: """all mail, starred, flagged, important, snoozed, scheduled, alle nachrichten, markiert,
        wichtig, tous les messages, suivis, messages suivis, importants, todos, destacados, importante,
        importantes, todos os e mails, todo o correio, com estrela, tutti i messaggi, speciali, importanti,
        alle e mail, alle berichten, met ster, belangrijk, вся почта, помеченные, важное, 所有邮件, 已加星标,
        重要, 重要邮件, すべてのメール, スター付き, 전체보관함, 별표편지함, 중요""",
    Role.NOT_MAIL: """calendar, contacts, tasks, notes, suggested contacts, conversation history, sync issues,
        rss feeds, rss subscriptions, kalender, kontakte, aufgaben, notizen, calendrier, tâches, calendario,
        contactos, tareas, notas, calendário, contatos, tarefas, contatti, attività, contactpersonen, taken,
        notities, календарь, контакты, задачи, заметки, 日历, 联系人, 任务, 便笺,
        予定表, 連絡先, タスク, メモ""",
    Role.SHARED: "other users, shared folders, public folders",
}
_ROLE_OF_NAME = {name.strip(): role for role, names in _USUAL_NAMES.items() for name in names.split(",")}

_GMAIL = re.compile(r"\[(Gmail|Google Mail)\]([./]|$)")
_YEAR = r"(19|20)\d\d"
_MONTH = (
    r"0?[1-9]|1[0-2]|[qh][1-4]|jan(uary?)?|feb(ruary?)?|mar(ch)?|märz|apr(il)?|ma[iy]|ju[nl][eiy]?|aug(ust)?"
    r"|sep(t|tember)?|o[ck]t(ober)?|nov(ember)?|de[cz](ember)?"
)
_PERIOD = re.compile(rf"({_YEAR}|{_MONTH})([ .]?({_YEAR}|{_MONTH}))?")


def role_by_attributes(attributes: Iterable[str]) -> Role | None:
    """The role that a folder's IMAP attributes give it, if any."""
    given = {attribute.lower() for attribute in attributes}
    return next((role for attribute, role in _ATTRIBUTES.items() if attribute in given), None)


def assign_roles(names: Iterable[str], declared: Mapping[str, Role] | None = None) -> list[Folder]:
    """Gives each of a mailbox's folders its role. `declared` holds those that the server has stated."""
    names = list(names)
    known = dict(declared or {}) | provider_roles({name.partition("/")[0] for name in names})
    return [Folder(name, _role(name, known)) for name in names]


def _role(name: str, declared: Mapping[str, Role]) -> Role:
    """A folder's declared role, or else that of the outermost special folder that it is or lies in."""
    if name.upper() == INBOX:
        return Role.INBOX
    if name in declared:
        return declared[name]
    levels = name.split("/")
    for depth in range(1, len(levels) + 1):
        ancestor = "/".join(levels[:depth])
        role = declared.get(ancestor)
        if role in (None, Role.CONTAINER):
            role = _role_by_name(ancestor)
        if role is Role.ARCHIVE and not all(_PERIOD.fullmatch(_plain(level)) for level in levels[depth:]):
            return Role.SHELVED
        if role:
            return role
    return Role.TOPIC


def _role_by_name(name: str) -> Role | None:
    # Gmail, and servers that keep everything under the inbox, have their top level one step down.
    top = _plain(re.sub(f"^({INBOX}/)+", "", _GMAIL.sub("", name)))
    role = _ROLE_OF_NAME.get(re.sub(rf" ?{_YEAR}$", "", top))
    return Role.VIEW if role is None and top and _GMAIL.match(name) else role


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFC", name).lower()).strip()


def is_gmail_folder(name: str) -> bool:
    """Whether it is one of Gmail's own, as over IMAP or in a synchronised Maildir."""
    return bool(_GMAIL.match(name))
