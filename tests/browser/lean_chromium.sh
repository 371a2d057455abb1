#!/bin/sh
# Runs $CHROMIUM without the address bar's pop-ups and the spare renderer, which it would start for
# every context at several times the cost of the page. They are added to Playwright's own
# --disable-features, since a second one would replace it.
unused=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess
for argument; do
  shift
  case $argument in --disable-features=*) argument=$argument,$unused ;; esac
  set -- "$@" "$argument"
done
exec "$CHROMIUM" "$@"
