import pytest

from gnusmail.core.languages import identify
from gnusmail.core.text import words

INVOICE = {
    "ar": "نرسل لكم الفاتورة في المرفق، ونرجو دفعها قبل نهاية الشهر",
    "da": "Hej, her er fakturaen for maj. Den skal være betalt efter ferien, tak",
    "de": "Anbei die Rechnung für Mai, bitte bis Freitag überweisen",
    "en": "Here is the invoice for May, which José Müller will pay on Friday",
    "es": "Te envío la factura de mayo, que hay que pagar antes del viernes",
    "fi": "Tässä on toukokuun lasku, joka pitää maksaa ennen perjantaita",
    "fr": "Voici la facture de mai, à régler avant vendredi si vous le pouvez",
    "hu": "Küldöm a májusi számlát, amelyet péntekig kell kifizetni, és köszönöm",
    "it": "Ecco la fattura di maggio, che è da pagare entro venerdì",
    "nl": "Hierbij de factuur van mei, die voor vrijdag betaald moet worden",
    "no": "Hei, her er fakturaen for mai. Den må være betalt etter ferien, takk",
    "pt": "Segue a fatura de maio, que não pode ser paga depois de sexta-feira",
    "ro": "Vă trimit factura pentru luna mai, care trebuie plătită până vineri",
    "ru": "Высылаю счёт за май, его нужно оплатить до пятницы, если вы можете",
    "sv": "Här är fakturan för maj, och den ska vara betald på fredag",
    "et": "Siin on maikuu arve, mis tuleb reedeks ära maksta, kui see ei ole raske",
    "pl": "Przesyłam fakturę za maj, którą trzeba zapłacić do piątku",
    "uk": "Надсилаю рахунок за травень, його потрібно сплатити до п'ятниці",
    "el": "Σας στέλνω το τιμολόγιο του Μαΐου",
    "ja": "五月分の請求書をお送りします。Invoice No. 5",
    "ko": "5월 청구서를 보내 드립니다",
    "zh": "请查收五月的发票，谢谢。Invoice No. 5",
}


@pytest.mark.parametrize("language", INVOICE)
def test_one_sentence_shows_its_language(language):
    assert identify(words(INVOICE[language])) == language


def test_a_name_in_another_script_does_not_change_the_language():
    text = f"{INVOICE['en']}. Please write to 王小明 if the amount or the date is wrong."
    assert identify(words(text)) == "en"


def test_words_that_several_languages_share_decide_nothing():
    assert identify(words("de la")) is None
