// Changes the language of the page.

export function changeLanguage(language) {
  document.cookie = `django_language=${language}; path=/; max-age=31536000; samesite=lax`;
  location.reload();
}
