from deploy.monitoring.files import DEPLOY, generated

for name, text in generated().items():
    (DEPLOY / name).write_text(text, encoding="utf-8")
