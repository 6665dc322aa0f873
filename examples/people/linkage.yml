name: people
dedupe: [customers, members]
fields:
  given_names: given_names
  surname: surname
  birth_date: birth_date
  address: address
  postcode: postcode
  town: place
  email: email
  phone: phone
sources:
  customers:
    files: customers.csv
    id: Customer ID
    date_order: month_first
    columns:
      given_names: First name
      surname: Last name
      birth_date: Date of birth
      postcode: ZIP
      town: City
  members:
    files: members.csv
    id: member_no
    columns:
      given_names: forename
      birth_date: dob
      address: street
      postcode: postal_code
      email: e_mail
      phone: mobile
