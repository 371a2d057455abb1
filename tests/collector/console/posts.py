def submit(client, url, **changes):
    """Posts a page's form as a browser would, with these fields changed."""
    given = client.get(url).context[0]
    forms = [given["form"]] if "form" in given else []
    if "rows" in given:
        forms += [given["rows"].management_form, *given["rows"]]
    fields = {field.html_name: field.value() for form in forms for field in form} | changes
    sent = {
        name: value for name, value in fields.items() if value is not None and value is not False
    }
    return client.post(url, sent, follow=True)
