#!/bin/bash
# Builds two Debian packages in the top directory: the command, and the extension for the server of
# $PG_CONFIG. Usage: deb.sh VERSION
set -euo pipefail
umask 022
version=$1-1

bindir=$("$PG_CONFIG" --bindir)
if [[ ! $bindir =~ ^/usr/lib/postgresql/([0-9]+)/bin$ ]]; then
  echo "a Debian package needs Debian's PostgreSQL, but PG_CONFIG leads to $bindir" >&2
  exit 1
fi
major=${BASH_REMATCH[1]}
architecture=$(dpkg --print-architecture)

# dpkg-shlibdeps wants the layout of a source package, and PGXS a DESTDIR without spaces.
work=.build/deb
rm -rf "$work"
mkdir -p "$work/debian"
touch "$work/debian/control"

# pack PACKAGE BINARY OTHER-DEPENDENCIES, with the control file's remaining fields on standard input
pack() {
  local root=$work/debian/$1 libraries
  strip --strip-unneeded "$root$2"
  install -D -m 644 LICENSE "$root/usr/share/doc/$1/copyright"
  libraries=$(cd "$work" && dpkg-shlibdeps --warnings=0 -O "debian/$1$2")
  mkdir "$root/DEBIAN"
  cat >"$root/DEBIAN/control" <<CONTROL
Package: $1
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-route_router contributors}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: $3${libraries#shlibs:Depends=}
Section: database
Priority: optional
$(cat)
CONTROL
  (cd "$root" && find usr -type f -exec md5sum {} + | LC_ALL=C sort -k2 >DEBIAN/md5sums)
  dpkg-deb --root-owner-group --build "$root" "${1}_${version}_$architecture.deb"
}

root=$work/debian/route-audit
"${MAKE:-make}" install-command DESTDIR="$root" PREFIX=/usr
gzip -9n "$root/usr/share/man/man1/route-audit.1"
mkdir -p "$root/usr/share/doc/route-audit"
cp -r --no-preserve=mode README.md docs "$root/usr/share/doc/route-audit"
# The extension's packages of 0.1.0 have /usr/bin/route-audit too.
older=$(printf 'postgresql-%s-route-router (<< 0.2.0)\n' {14..18} | paste -sd,)
pack route-audit /usr/bin/route-audit "" <<FIELDS
Replaces: ${older//,/, }
Breaks: ${older//,/, }
Description: audit Apache Flink CDC pipelines
 Says whether a Flink CDC 3.0 to 3.7 pipeline starts, where it sends each table
 and whether merged shards lose rows, and plans upgrades. It needs no server.
FIELDS

package=postgresql-$major-route-router
root=$work/debian/$package
"${MAKE:-make}" install DESTDIR="$root"
library=$("$PG_CONFIG" --pkglibdir)/route_router.so
chmod 644 "$root$library"
ln -sfr "$root/usr/bin/route-audit" "$root$bindir/route-audit"
pack "$package" "$library" "postgresql-$major, route-audit (>= $version), " <<FIELDS
Description: where Apache Flink CDC route rules send each table
 A PostgreSQL $major extension that routes table ids as Flink CDC 3.0 to 3.7 do,
 audits pipelines and plans migrations.
FIELDS
