"""The numbers behind each plot, so that the plots themselves only draw."""
