"""The folders that are special only at one provider. Elsewhere, a folder of such a name is the user's own."""

from collections.abc import Collection

from gnusmail.core.mailbox import Role

# Exchange gives these no attribute, and names them in the mailbox's language. Each entry starts with the
# calendar and the contacts; then come tasks, notes, journal, sync issues, RSS and conversation history.
_EXCHANGE = """
    calendar, contacts, tasks, notes, journal, sync issues, rss feeds, rss subscriptions,
        conversation history;
    kalender, kontakte, aufgaben, notizen, journal, synchronisierungsprobleme, rss-feeds, rss-abonnements,
        verlauf der unterhaltung, unterhaltungsverlauf, aufgezeichnete unterhaltungen,
        vorgeschlagene kontakte;
    calendrier, contacts, tâches, notes, journal, problèmes de synchronisation, flux rss, abonnements rss,
        historique des conversations, contacts suggérés;
    calendario, contactos, tareas, notas, diario, problemas de sincronización, fuentes rss,
        suscripciones de rss, suscripciones rss, historial de conversaciones, contactos sugeridos;
    calendário, contatos, tarefas, anotações, notas, diário, problemas de sincronização, rss feeds, feeds rss,
        assinaturas rss, histórico de conversa, histórico de conversas, histórico da conversa;
    calendário, contactos, tarefas, notas, diário, problemas de sincronização, feeds rss, subscrições rss,
        histórico de conversações;
    calendario, contatti, attività, note, diario, problemi di sincronizzazione, feed rss, sottoscrizioni rss,
        cronologia conversazioni, cronologia delle conversazioni;
    agenda, contactpersonen, taken, notities, logboek, synchronisatieproblemen, rss-feeds, rss-kanalen,
        rss-abonnementen, gesprekgeschiedenis, gespreksgeschiedenis;
    kalender, kontakter, uppgifter, anteckningar, journal, synkroniseringsproblem, rss-flöden, rss-feeds,
        rss-prenumerationer, konversationshistorik, opgaver, noter, synkroniseringsfejl, rss-kilder,
        samtaleoversigt, samtalehistorik, oppgaver, notater, logg, synkroniseringsproblemer,
        synkroniseringsfeil, rss-feeder, samtalelogg;
    kalenteri, yhteystiedot, tehtävät, muistiinpanot, muistilaput, päivyri, synkronointiongelmat,
        rss-syötteet, keskusteluhistoria;
    kalendarz, kontakty, zadania, notatki, dziennik, problemy z synchronizacją, źródła danych rss, kanały rss,
        historia konwersacji;
    kalendář, kontakty, úkoly, poznámky, deník, problémy synchronizace, potíže se synchronizací,
        informační kanály rss, historie konverzací;
    naptár, névjegyalbum, feladatok, feljegyzések, napló, szinkronizálási hibák, rss-hírcsatornák,
        beszélgetési előzmények;
    takvim, kişiler, görevler, notlar, günlük, eşitleme sorunları, rss akışları, konuşma geçmişi;
    календарь, контакты, задачи, заметки, дневник, журнал, ошибки синхронизации, rss-каналы, rss-подписки,
        журнал бесед;
    календар, контакти, завдання, нотатки, журнал, проблеми синхронізації, rss-канали, журнал розмов;
    日历, 联系人, 任务, 便笺, 日记, 同步问题, rss 源, rss 订阅, 对话历史记录;
    行事曆, 連絡人, 工作, 記事, 日誌, 同步問題, rss 摘要, 交談記錄;
    予定表, 連絡先, タスク, メモ, ジャーナル, 履歴, 同期の問題, 同期の失敗, rss フィード, 会話の履歴;
    일정, 연락처, 작업, 메모, 업무 일지, 동기화 문제, rss 피드, 대화 내용
"""
_EXCHANGE_LANGUAGES = [[name.strip() for name in names.split(",")] for names in _EXCHANGE.split(";")]
_ENOUGH_NAMES = 4  # of one language's names, where the calendar or the contacts are hidden


def provider_roles(top_level: Collection[str]) -> dict[str, Role]:
    """Recognises Exchange and Proton Bridge by their sets of folders, which a synchroniser mirrors too."""
    roles = {}
    if "Folders" in top_level and "Labels" in top_level:
        roles = {"Folders": Role.CONTAINER, "Labels": Role.VIEW, "Recovered Messages": Role.NOT_MAIL}
    spelled = {name.lower(): name for name in top_level}
    for names in _EXCHANGE_LANGUAGES:
        present = [name for name in names if name in spelled]
        if present[:2] == names[:2] or len(present) >= _ENOUGH_NAMES:
            roles |= {spelled[name]: Role.NOT_MAIL for name in present}
    return roles
