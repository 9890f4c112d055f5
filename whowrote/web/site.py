from django.contrib import admin


class AdminSite(admin.AdminSite):
    site_header = site_title = "whowrote"
    site_url = None
    enable_nav_sidebar = False
