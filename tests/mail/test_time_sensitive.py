import pytest

from gnusmail.core.message import Message
from gnusmail.mail.time_sensitive import is_time_sensitive

CANNOT_WAIT = [
    ("482913 is your Acme code", ""),
    ("Your Acme verification code", ""),
    ("Acme", "Hello Ann,\n\nEnter this code to continue:\n\n  482 913\n"),
    ("A message from your bank", "Dear customer. " * 60 + "Your one-time passcode is 77120945."),
    ("Welcome back", "Your code: K7Q-2XD. It lasts ten minutes."),
    ("Sign in to Acme", ""),
    ("Hello", "Use 482913 to sign in."),
    ("Acme confirmation code: ABC-DEF", ""),
    ("Access your account", "Follow this link to sign in: https://acme.example/a"),
    ("Hello", "Here is your magic link: https://acme.example/a"),
    ("Please confirm your email address", ""),
    ("Reset your Acme password", ""),
    ("About your account", "We got a request to reset the password for your account."),
    ("Your password was changed", ""),
    ("New sign-in from Firefox on Linux", ""),
    ("Acme account", "Your account was accessed from a new device in Lyon."),
    ("Critical security alert", ""),
    ("Ihr Bestätigungscode", ""),
    ("Setzen Sie Ihr Passwort zurück", ""),
    ("REINITIALISATION DE VOTRE MOT DE PASSE", ""),
    ("Acme", "Votre code est 551203."),
    ("Nuevo inicio de sesión en tu cuenta", ""),
    ("Redefinição de senha", ""),
    ("Il tuo codice di verifica", ""),
    ("Bevestig je e-mailadres", ""),
    ("Återställ ditt lösenord", ""),
    ("Twój kod weryfikacyjny", ""),
    ("Восстановление пароля", ""),
    ("Acme", "Ваш код: 4821"),
    ("【Acme】您的验证码是４８２９１３", ""),
    ("新裝置登入通知", ""),
    ("ﾊﾟｽﾜｰﾄﾞ再設定のご案内", ""),
    ("[Acme] 인증번호 안내", ""),
]
CAN_WAIT = [
    ("Spring sale", "Use promo code 202555 for free delivery."),
    ("Spring sale", "Take 20% off with this code: 448811"),
    ("Your order has shipped", "Check your zip code: 90210. Your tracking code is 55512345."),
    ("Review", "I read your source code, and line 4812 looks wrong."),
    ("Weekly call", "The dial-in is 555-0100, and your passcode is 443322."),
    ("Your code review for 2026", "See you in 2027."),
    ("Our newsletter", "News of the garden. " * 40 + "You can reset your password at any time."),
    ("Your statement", "We never ask for your PIN. Account ending 4821."),
    ("Soldes", "Votre code promo : 102030"),
    ("Скидки", "Ваш промокод 123456"),
    ("", ""),
]


@pytest.mark.parametrize(("subject", "body"), CANNOT_WAIT)
def test_codes_resets_and_alerts_are_recognised(subject, body):
    assert is_time_sensitive(Message(subject, body))


@pytest.mark.parametrize(("subject", "body"), CAN_WAIT)
def test_other_codes_and_footers_are_not(subject, body):
    assert not is_time_sensitive(Message(subject, body))


def test_on_a_discussion_list_it_takes_a_code():
    headers = {"list-post": "<mailto:team@example.org>"}
    assert not is_time_sensitive(Message("Password reset is broken", "Any ideas?", headers=headers))
    assert is_time_sensitive(Message("Acme", "Your verification code is 482913.", headers=headers))
